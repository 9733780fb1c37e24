import { isOrdinary } from "./variables.ts"

// secretlint is asynchronous and too heavy for a short command, so masking has this list of its own.
const shapes = [
  /gh[pousr]_\w{36,}|github_pat_\w{50,}/,
  /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{20,}(?:\.[\w-]+)*/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}(?<!EXAMPLE)\b/,
  /sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin|or-v1)-[\w-]{32,}|sk-[A-Za-z0-9]{48}/,
  /[sr]k_live_[A-Za-z0-9]{20,}/,
  /(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{20,}/,
  /hooks\.slack\.com\/services\/T\w+\/B\w+\/\w{20,}|discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{40,}/,
  /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,}/,
  /(?:npm|hf|gsk|ntn|lin_api|lin_oauth|shp(?:at|ca|pa|ss)|do[opr]_v1)_[A-Za-z0-9]{32,}/,
  /pypi-AgE[\w-]{50,}|dckr_pat_[\w-]{27,}|figd_[\w-]{40,}|dapi[a-f0-9]{32}|glsa_\w{41}|glc_[\w+/]{32,}/,
  /SG\.[\w-]{22}\.[\w-]{43}|hv[sbr]\.[\w-]{90,}|ops_ey[\w+/=-]{100,}|AGE-SECRET-KEY-1[A-Z0-9]{58}/,
]

/** A token starts a word, or follows an escape such as `\n` or `%20`. */
const token = new RegExp(
  `(?<![A-Za-z0-9](?<!\\\\[nrt]|%[0-9A-F]{2}))(?:${shapes.map(({ source }) => source).join("|")})`,
  "g",
)

/** With its body: code that only names the header holds no key. */
const privateKey =
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [\w ,.-]{1,80}(?=[\r\n\\]))*[A-Za-z0-9+/]{40}[\w+/=\s\\]*(?:-----END [A-Z ]+-----)?/g

const login = /(?<=:\/\/)([^\s:/@]{0,200}):([^\s/@]{1,200})@([\w.-]+)/g
const developmentHost = /^[^.]+$|^(127\.|0\.0\.0\.0)|(^|\.)(example(\.\w+)?|test|invalid|localhost|docker\.internal)$/

/** Whether a URL's login opens something beyond a developer's machine or a manual's example. */
const isRealLogin = (user: string, password: string, host: string): boolean =>
  password !== user && !isOrdinary(password) && !/^[$%{<]|^[A-Z_]+$/.test(password) && !developmentHost.test(host)

export const hasRealLogin = (text: string): boolean =>
  Array.from(text.matchAll(login)).some(([, user = "", password = "", host = ""]) => isRealLogin(user, password, host))

export const tokensIn = (text: string): ReadonlyArray<string> => text.match(token) ?? []

export const privateKeysIn = (text: string): ReadonlyArray<string> => text.match(privateKey) ?? []

/** Masked, but not held back from a delivery, where they are usually test data: a JWT, and one line of a PEM file. */
const likelySecret =
  /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}|(?<!\S)(?=\S{0,70}[G-Z])(?=\S{0,70}\d)(?!\/[a-z]+\/)(?:[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})(?=\r?$)/gm

/** Replaces whatever looks like a credential, whoever it belongs to. */
export const maskShapes = (text: string, mask: string): string =>
  text
    .replace(privateKey, mask)
    .replace(token, mask)
    .replace(likelySecret, mask)
    .replace(login, (whole: string, user: string, password: string, host: string) =>
      isRealLogin(user, password, host) ? `${user}:${mask}@${host}` : whole,
    )
