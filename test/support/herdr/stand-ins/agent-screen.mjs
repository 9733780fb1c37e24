const RULE = "─".repeat(40)
const PLACEHOLDER = '\x1b[2mTry "fix the tests"\x1b[22m'
const MENU = [RULE, " Theme", "   Dark", "   Light", " Enter to choose · Esc to go back"]

/**
 * The screen of the stand-in agent, laid out as Claude Code's, in the simulator and in a real Herdr alike. Two messages
 * are commands: `/menu` opens a dialog, which takes all keys until Enter or Esc, and `/deaf` loses the next message with
 * nothing on the screen to show for it.
 */
export class AgentScreen {
  #messages = []
  #draft = ""
  #mode = "ready"

  /** Whether these keys gave it a message to work on. */
  type(keys) {
    const before = this.#messages.length
    for (const key of keys) this.#press(key)
    return this.#messages.length > before
  }

  lines() {
    const transcript = this.#messages.flatMap((message) => [`❯ ${message}`, ""])
    return [...transcript, ...(this.#mode === "menu" ? MENU : [RULE, `❯ ${this.#draft || PLACEHOLDER}`, RULE])]
  }

  #press(key) {
    if (key !== "\r" && key !== "\x1b") {
      if (this.#mode === "ready") this.#draft += key
      return
    }
    const message = key === "\r" ? this.#draft : ""
    this.#draft = ""
    this.#mode = message === "/menu" ? "menu" : message === "/deaf" ? "deaf" : "ready"
    if (message !== "" && this.#mode === "ready") this.#messages.push(message)
  }
}
