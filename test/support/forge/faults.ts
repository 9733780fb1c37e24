import type { Reply, Tool } from "./model.ts"

/** What the faults that carry a `Retry-After` header ask for. */
export const RETRY_AFTER_SECONDS = 120

interface Context {
  readonly tool: Tool
  readonly graphql: boolean
  /** Epoch seconds. */
  readonly reset: string
}

const html = { "content-type": "text/html" }
const retryAfter = { "retry-after": String(RETRY_AFTER_SECONDS) }
const exhausted = (reset: string) => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset })
const quotaMessage = "API rate limit exceeded for user ID 1."
const secondaryMessage = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."

export const faultReplies = {
  unauthorized: ({ tool, graphql }: Context): Reply => {
    if (tool === "gh") return { status: 401, body: { message: "Bad credentials" } }
    return { status: 401, body: graphql ? { errors: [{ message: "Invalid token" }] } : { message: "401 Unauthorized" } }
  },
  "expired-token": (): Reply => ({
    status: 401,
    body: {
      error: "invalid_token",
      error_description: "Token is expired. You can either do re-authorization or token refresh.",
    },
  }),
  forbidden: ({ tool }: Context): Reply => ({
    status: 403,
    body: { message: tool === "gh" ? "Resource not accessible by personal access token" : "403 Forbidden" },
  }),
  /** The exhausted quota, in the shape usual for the forge and the API that was called. */
  "rate-limit": ({ tool, graphql, reset }: Context): Reply => {
    if (tool === "glab") {
      return { status: 429, headers: { "content-type": "text/plain", "ratelimit-reset": reset }, body: "Retry later\n" }
    }
    return graphql
      ? { status: 200, headers: exhausted(reset), body: { errors: [{ type: "RATE_LIMITED", message: quotaMessage }] } }
      : { status: 403, headers: exhausted(reset), body: { message: quotaMessage } }
  },
  "rate-limit-403": ({ reset }: Context): Reply => ({
    status: 403,
    headers: exhausted(reset),
    body: { message: quotaMessage },
  }),
  "rate-limit-429": (): Reply => ({ status: 429, headers: retryAfter, body: { message: "Too many requests" } }),
  "rate-limit-graphql": ({ reset }: Context): Reply => ({
    status: 200,
    headers: exhausted(reset),
    body: { errors: [{ type: "RATE_LIMIT", code: "graphql_rate_limit", message: quotaMessage }] },
  }),
  "rate-limit-secondary": (): Reply => ({ status: 403, headers: retryAfter, body: { message: secondaryMessage } }),
  /** No header says that it is a limit, nor for how long. */
  "rate-limit-unannounced": (): Reply => ({ status: 403, body: { message: secondaryMessage } }),
  /** GitLab's limit on a single endpoint, whose message is an object. */
  "rate-limit-endpoint": (): Reply => ({
    status: 429,
    body: { message: { error: "This endpoint has been requested too many times. Try again later." } },
  }),
  "server-error": (): Reply => ({ status: 500, body: { message: "Internal Server Error" } }),
  "bad-gateway": (): Reply => ({ status: 502, headers: html, body: "<html><h1>502 Bad Gateway</h1></html>" }),
  "html-as-json": (): Reply => ({ status: 502, body: "<html><h1>502 Bad Gateway</h1></html>" }),
  /** A proxy's login page. */
  html: (): Reply => ({ status: 200, headers: html, body: "<html><h1>Sign in to continue</h1></html>" }),
  /** An older server that refuses the whole query. */
  "unknown-field": (): Reply => ({
    status: 200,
    body: { errors: [{ message: "Field 'novel' doesn't exist on type 'Query'" }] },
  }),
}

/** `disconnect` drops the connection before the request has any effect, `lost-answer` after. */
export type Fault = keyof typeof faultReplies | "hang" | "disconnect" | "lost-answer"

export interface FaultOptions {
  /** When the quota returns; by default in an hour. */
  readonly resetAt?: Date
  /** Heal after this many failed requests. */
  readonly times?: number
  /** Spare the other methods. */
  readonly method?: "GET" | "POST"
}
