export class TaigaError extends Error {
  readonly exitCode: number
  readonly code: string

  constructor(exitCode: number, code: string, cause: string) {
    super(cause)
    this.exitCode = exitCode
    this.code = code
  }
}

export const usage = (cause: string) => new TaigaError(2, "usage", cause)

export const notFound = (cause: string) => new TaigaError(5, "not_found", cause)

/** What the `throttled` fault asks for. */
export const THROTTLED_SECONDS = 42

export const faultErrors = {
  unauthorized: new TaigaError(3, "auth_rejected", '{"detail": "Invalid token"}'),
  "no-login": new TaigaError(3, "auth_no_source", "no token, session or stored secret"),
  "session-expired": new TaigaError(3, "session_expired", "the session could not be refreshed"),
  "not-configured": new TaigaError(2, "config_no_url", "no Taiga URL is configured"),
  forbidden: new TaigaError(6, "forbidden", '{"_error_message": "You do not have permission to perform this action."}'),
  /** HTTP 429 has no code of its own. */
  throttled: new TaigaError(
    2,
    "invalid_request",
    `{"_error_message": "Request was throttled.Expected available in ${THROTTLED_SECONDS} seconds."}`,
  ),
  network: new TaigaError(7, "network_error", "dial tcp: connect: connection refused"),
  "server-error": new TaigaError(7, "server_error", "<html><h1>502 Bad Gateway</h1></html>"),
}

/**
 * `html` prints a page and exits 0; `crash` prints no envelope; `unconfirmed` runs the command and then doubts it;
 * `outsider` may read the project, but is no member who could be assigned.
 */
export type Fault = keyof typeof faultErrors | "hang" | "html" | "crash" | "unconfirmed" | "outsider"
