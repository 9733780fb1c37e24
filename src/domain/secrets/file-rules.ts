/** A file as the rules see it. */
export interface FileFacts {
  readonly path: string
  readonly size: number
  /** Its first bytes. */
  readonly start: Uint8Array
}

const mebibyte = 1024 * 1024
const largestBinary = 5 * mebibyte
/** GitHub warns of any file past this size. */
const largestFile = 50 * mebibyte

/** A file that shows what the real one looks like, such as `.env.example`. */
export const isSample = (path: string): boolean =>
  /(^|[/._-])(example|exemplo|sample|template|tmpl|tpl|dist|defaults?|schema)(\.[^/]*)?$/i.test(path)

/** As git tells it. */
export const isBinary = (start: Uint8Array): boolean => start.subarray(0, 8000).includes(0)

const keyFile = /(^|\/)id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?$|\.(p12|pfx|jks|jceks|bks|keystore|ppk|kdbx|keytab)$/i

const isKeyFile = ({ path, start }: FileFacts): boolean => {
  const opening = new TextDecoder().decode(start.subarray(0, 100))
  const isPublic = /PUBLIC KEY|CERTIFICATE|^(ssh|ecdsa)-|^version https:/.test(opening)
  return (
    keyFile.test(path) ||
    (/^-----BEGIN [A-Z ]*PRIVATE KEY/.test(opening) && !isSample(path)) ||
    (path.endsWith(".key") && !isPublic)
  )
}

const credentialFiles = [
  /(^|\/)([._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.vault-token|\.s3cfg|\.boto|\.dockercfg|kubeconfig)$/i,
  /(^|\/)\.?(credentials|credenciais)(\.(json|ya?ml|toml|ini|csv|txt|tfrc\.json))?$/i,
  /(^|\/)(\.secrets|\.?secrets\.(json|toml))$/i,
  /(^|\/)(application_default_credentials|client_secret[^/]*|service[-_]?account[-_]?key)\.json$/i,
  /(^|\/)(\.kube\/config|\.docker\/config\.json|\.codex\/auth\.json|gh\/hosts\.yml|glab-cli\/config\.yml)$/,
  /(^|\/)(\.gnupg|\.azure\/(accessTokens|msal_token_cache)\.json)(\/|$)|\.tfstate(\.backup)?$/,
]

/** Translations and API descriptions are called `credentials.json` too. */
const aboutCredentials = /(^|\/)(locales?|i18n|lang|translations|schemas?|docs?)\//i

const envFile = /(^|\/)(\.env([.-][\w.-]+)?|[\w.-]+\.env)$/i
const sourceFile = /\.([cm]?[jt]sx?|py|rb|go|md)$/

/** Settings files that are ordinary until they hold a login, other than by reference to a variable. */
const settingsFile = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|\.my\.cnf|\.envrc)$/
const loginLine =
  /^(?![ \t]*[#;]).{0,300}?(_auth|authToken|authIdent|password|secret|token|api_key)["']?[ \t]*[=:][ \t]*["']?(?![$"'\s]).+/gim

/** An ELF file of type ET_CORE, in either byte order, a Windows minidump, or a binary under the kernel's name for one. */
const isCoreDump = ({ path, start }: FileFacts): boolean => {
  const magic = String.fromCharCode(...start.subarray(0, 4))
  const type = start[5] === 2 ? start[17] : start[16]
  return (
    (magic === "\u007fELF" && type === 4) || (isBinary(start) && (magic === "MDMP" || /(^|\/)core(\.\d+)?$/.test(path)))
  )
}

/** Why a file may not be delivered. An earlier version with the same `evidence` shows that it is nothing new. */
export interface Objection {
  readonly reason: string
  readonly evidence: string
}

/** What a file's name, size and first bytes say against it. `content` is any id of its bytes. */
export const objectionsToFile = (file: FileFacts, content: string): ReadonlyArray<Objection> => {
  const { path, size, start } = file
  if (size === 0) return []
  if (isCoreDump(file)) return [{ reason: "é um despejo de memória (core dump)", evidence: content }]
  if (isKeyFile(file)) return [{ reason: "é um arquivo de chave privada", evidence: content }]
  if (size > (isBinary(start) ? largestBinary : largestFile)) {
    const kind = isBinary(start) ? "binário" : "arquivo"
    return [{ reason: `é um ${kind} novo de ${Math.ceil(size / mebibyte)} MiB`, evidence: "size" }]
  }
  if (isSample(path) || sourceFile.test(path)) return []
  if (envFile.test(path)) return [{ reason: "é um arquivo de variáveis de ambiente", evidence: "name" }]
  if (credentialFiles.some((name) => name.test(path)) && !aboutCredentials.test(path)) {
    return [{ reason: "é um arquivo de credenciais", evidence: "name" }]
  }
  const logins = settingsFile.test(path) ? (new TextDecoder().decode(start).match(loginLine) ?? []) : []
  return logins.map((line) => ({ reason: "guarda um token ou uma senha", evidence: line.trim() }))
}

/** Whether a symbolic link at `path` points outside the repository's files. */
export const leavesRepository = (path: string, target: string): boolean => {
  if (/^([/\\]|[A-Za-z]:[/\\])/.test(target)) return true
  const place = path.split("/").slice(0, -1)
  for (const step of target.split("/")) {
    if (step === ".." && place.pop() === undefined) return true
    if (step !== ".." && step !== "." && step !== "") place.push(step)
  }
  return place[0] === ".git"
}
