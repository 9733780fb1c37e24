import * as Either from "effect/Either"
import * as Encoding from "effect/Encoding"
import { invalid, type Parsed } from "../errors.ts"
import { percentDecoded } from "../text.ts"
import type { PhoneMessage } from "./message.ts"

/** The settings that name a way to the phone. Whoever has one of these URLs can post there, so each is a secret. */
export const channels = ["ORQ_NTFY", "ORQ_WEBHOOK"] as const
export type PhoneChannel = (typeof channels)[number]

export const channelName = (channel: PhoneChannel): string => channel.slice("ORQ_".length).toLowerCase()

const topicPath = /^(.*\/)([\w-]{1,64})\/?$/

/** For a valid URL. The error does not repeat it. */
export const parseTopicUrl = (url: string): Parsed<string> =>
  topicPath.test(new URL(url).pathname)
    ? Either.right(url)
    : invalid("a URL não termina num tópico", "escreva-a como https://ntfy.sh/<tópico>")

export interface ChannelRequest {
  readonly url: string
  readonly headers: Record<string, string>
  readonly body: string
}

/** HTTP clients refuse a URL with a user in it. ntfy takes an access token as the password of an empty user. */
const requestTo = (address: URL, body: object): ChannelRequest => {
  const { origin, pathname, search, username, password } = address
  const login = Encoding.encodeBase64(`${percentDecoded(username)}:${percentDecoded(password)}`)
  return {
    url: `${origin}${pathname}${search}`,
    headers: { "content-type": "application/json", ...((username || password) && { authorization: `Basic ${login}` }) },
    body: JSON.stringify(body),
  }
}

const requests: Record<PhoneChannel, (address: URL, message: PhoneMessage) => ChannelRequest> = {
  // As JSON, which goes to the server's root: in headers, accents would need an encoding of their own.
  ORQ_NTFY: (address, { title, lines, link }) => {
    const [, root = "/", topic] = topicPath.exec(address.pathname) ?? []
    address.pathname = root
    return requestTo(address, { topic, title, message: lines.join("\n"), click: link })
  },
  ORQ_WEBHOOK: (address, { title, lines, link }) =>
    requestTo(address, { text: [title, ...lines, ...(link ? [link] : [])].join("\n"), unfurl_links: false }),
}

export const requestFor = (channel: PhoneChannel, url: string, message: PhoneMessage): ChannelRequest =>
  requests[channel](new URL(url), message)
