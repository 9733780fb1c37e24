import { createHash, generateKeyPairSync } from "node:crypto"

// Built at run time, so that no scanner finds a token in this repository.
const noise = (seed: string, length: number) =>
  createHash("shake256", { outputLength: 200 }).update(seed).digest("base64").replace(/\W/g, "").slice(0, length)

export const githubToken = (seed = "github") => ["ghp", noise(seed, 36)].join("_")

export const tokens = {
  github: githubToken(),
  gitlab: ["glpat", noise("gitlab", 20)].join("-"),
  aws: ["AK", "IA", noise("aws", 16).toUpperCase()].join(""),
  npm: ["npm", noise("npm", 36)].join("_"),
  stripe: ["sk", "live", noise("stripe", 24)].join("_"),
  slack: ["xoxb", "123456789012", noise("slack", 24)].join("-"),
  anthropic: ["sk", "ant", "api03", `${noise("anthropic", 93)}AA`].join("-"),
}

/** Of a shape that only secretlint's rules know. */
export const vercelToken = ["vcp", noise("vercel", 40)].join("_")

export const privateKey = String(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }))

export const password = 'Xk4/9 "ç&q+Zr?>7w'
