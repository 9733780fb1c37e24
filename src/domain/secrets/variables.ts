import { channels } from "../phone/channel.ts"
import { percentDecoded } from "../text.ts"

type Variables = Readonly<Record<string, string | undefined>>

/** Anything shorter would be found in ordinary text. */
export const shortestSecret = 6

const secretWords = [
  // These may end a longer word, as in `PGPASSWORD`.
  /(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|CREDENTIALS?)\d*(_|$)/,
  /((API|SECRET|ACCESS|PRIVATE|MASTER)_?KEYS?|(DB|PG|SSH|SMTP)PASS)\d*(_|$)/,
  /(^|_)(PASS|PW|KEY|PAT|AUTH|SALT|COOKIE|SENHA|SEGREDO|CHAVE)\d*(_|$)/,
  /_PWD$|^OP_SESSION/,
]

/** Such a name holds something about a secret, as `TOKEN_URL` and `SSH_AUTH_SOCK` do, or a key that is public. */
const settingWord =
  /_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|REGION|ID|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|ALGORITHM|HEADER|PREFIX|TTL|TIMEOUT|COMMAND|CMD|HELPER)$|(^|_)(PUBLIC|PUBLISHABLE|CACHE|PROJECT)_KEY|^GIT_CONFIG_KEY_/

const namesSecret = (name: string): boolean => {
  const words = name.toUpperCase().replace(/\W/g, "_")
  return secretWords.some((word) => word.test(words)) && !settingWord.test(words)
}

const wellKnownWord =
  "postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|rabbitmq|elastic|minio|docker|root|admin|guest|user|" +
  "my|db|app|dev|development|local|localhost|test|teste|testing|example|dummy|default|changeme|changeit|" +
  "pass|password|secret|token|key|senha|segredo|true|false|none|null|undefined|enabled|disabled|required"

const ordinaryValues = [
  // A switch, or a password that tutorials use.
  new RegExp(`^(?=.{0,12}$)((${wellKnownWord})[-_]?){1,2}(1|12|123|1234|12345)?!?$|^mysecretpassword$`, "i"),
  /^(\d{0,7}|123456789?0?)$/,
  // A path. Base64 may start with a slash too, but hardly with a folder's name.
  /^(~|\.\.?|\/[a-z]+|\/Users)\/|^[\w./-]+\.(json|pem|key|txt|ya?ml)$/,
  // A place for a secret, or a reference to one.
  /^(\$\{.*\}|\$[A-Z_]+|\{.*\w\}\}|\{\w+\}|<.*>|\[segredo\]|op:\/\/.*|(.)\2*)$/,
]

/** Whether a value is too common to be anybody's secret, whatever its variable is called. */
export const isOrdinary = (value: string): boolean =>
  value.length < shortestSecret || ordinaryValues.some((pattern) => pattern.test(value))

const urlPassword = /(?::\/\/|^)([^\s:/@]*):(?!\/\/|\d+\/)([^\s/]+|[^\s@]+)@(?=[\w[/])/g
const urlToken = /:\/\/([\w-]{20,}):?@/g
const parameter = /(?:^|[?&;\s])([\w.-]+)=([^&;\s]+)/g

/** The secrets inside a URL or a connection string. A password that repeats the user's name is none. */
const embeddedIn = (value: string): ReadonlyArray<string> =>
  [
    ...Array.from(value.matchAll(urlPassword), ([, user, password = ""]) => (password === user ? "" : password)),
    ...Array.from(value.matchAll(urlToken), ([, token = ""]) => token),
    ...Array.from(value.matchAll(parameter), ([, name = "", held = ""]) =>
      /^(pwd|sig|accountkey)$/i.test(name) || namesSecret(name) ? held : "",
    ),
  ]
    .filter((secret) => !isOrdinary(percentDecoded(secret)))
    .flatMap((secret) => [secret, percentDecoded(secret)])

/** A value that a person has called a secret, and the secrets inside it. */
export const declaredSecrets = (value: string): ReadonlyArray<string> => [value, ...embeddedIn(value)]

/** Tells the orq commands that a turn runs which of its variables are the project's `segredos`. */
export const declaring = (names: ReadonlyArray<string>): Variables => ({ ORQ_SEGREDOS: names.join(",") || undefined })

const isSecret = (name: string, value: string): boolean =>
  value.startsWith("http") && URL.canParse(value)
    ? /WEBHOOK/i.test(name) && /\/[\w-]{20,}/.test(value)
    : namesSecret(name) && !isOrdinary(value)

export const declaredIn = (env: Variables): ReadonlyArray<string> =>
  (env.ORQ_SEGREDOS?.split(",") ?? []).flatMap((name) => env[name] ?? [])

/** A shorter topic, or one without a digit, may well be a word of the project's. */
const unguessableEnding = /(?<=\/)(?=[\w-]*\d)[\w-]{12,}(?=\/?$)/

/** The URLs that reach the phone. People also write one without its scheme, or as the topic or token at its end. */
export const channelSecretsIn = (env: Variables): ReadonlyArray<string> =>
  channels
    .flatMap((name) => env[name]?.trim() || [])
    .flatMap((url) => [url, url.replace(/^\w+:\/\/(?=.+\/.)/, ""), ...(unguessableEnding.exec(url) ?? [])])

/** The secrets that an environment holds, by the names and the values of its variables. */
export const secretsIn = (env: Variables): ReadonlyArray<string> =>
  Object.entries(env).flatMap(([name, value = ""]) => {
    if (isSecret(name, value)) return declaredSecrets(value)
    return /[@=]/.test(value) ? embeddedIn(value) : []
  })
