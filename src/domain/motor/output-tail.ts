import { excerpt } from "../text.ts"

const maxTailLength = 8 * 1024
const maxLineLength = 2000
const causeLines = 8

/** The end of a program's output, in whole lines. */
export class OutputTail {
  private readonly kept: Array<string> = []
  private length = 0
  private isCut = false

  add(line: string): void {
    const short = line.length > maxLineLength ? excerpt(line, maxLineLength) : line
    this.kept.push(short)
    this.length += short.length + 1
    while (this.length > maxTailLength) {
      this.length -= (this.kept.shift()?.length ?? 0) + 1
      this.isCut = true
    }
  }

  get text(): string {
    return [...(this.isCut ? ["[…]"] : []), ...this.kept].join("\n").trim()
  }
}

/** Rules, stack frames, and what a package manager says around a script's own output. */
const noise =
  /^[^\p{L}\p{N}]*$|^at .*(:\d+\)?|\(<anonymous>\))$|^npm (warn|notice)|^npm (error|ERR!) A complete log|^Node\.js v\d|^> \S+@\S+ /iu
const alarming = /error|erro\b|fail|falh|fatal|panic|exception|assert|expected|not ok|not found|denied|[✗✖×]/i

/** A few lines that explain a failure, each once and in their order: the last that name an error, and the very last. */
export const usefulLines = (output: string): string => {
  const lines = [...new Set(output.split("\n").map((line) => excerpt(line, 200)))].filter((line) => !noise.test(line))
  const alarms = lines.filter((line) => alarming.test(line)).slice(2 - causeLines)
  const last = lines.filter((line) => !alarms.includes(line)).slice(alarms.length - causeLines)
  return lines.filter((line) => alarms.includes(line) || last.includes(line)).join(" | ")
}

/** The end of an output that is already whole. */
export const lastLines = (output: string): string => {
  const tail = new OutputTail()
  for (const line of output.split("\n")) tail.add(line)
  return tail.text
}
