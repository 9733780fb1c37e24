import * as Effect from "effect/Effect"
import { realObjects } from "./changes.ts"
import { type GitCall, local } from "./run-in-checkout.ts"

/** A stretch of a file. Those of one file overlap, so that what one cuts in two is whole in the next. */
export interface Window {
  readonly bytes: Buffer
  readonly isFirst: boolean
  readonly fileSize: number
}

const windowBytes = 1024 * 1024
const overlapBytes = 32 * 1024

/** Reads a stream by lines and by lengths, holding little more than a window of it. */
export class ByteReader {
  private readonly chunks: AsyncIterator<Buffer>
  private pending: Buffer = Buffer.alloc(0)

  constructor(stream: AsyncIterable<Buffer>) {
    this.chunks = stream[Symbol.asyncIterator]()
  }

  private async fill(length: number): Promise<void> {
    const parts = [this.pending]
    for (let held = this.pending.length; held < length; ) {
      const next = await this.chunks.next()
      if (next.done) throw new Error("o conteúdo acabou antes do esperado")
      parts.push(next.value)
      held += next.value.length
    }
    if (parts.length > 1) this.pending = Buffer.concat(parts)
  }

  async line(): Promise<string> {
    while (!this.pending.includes("\n")) await this.fill(this.pending.length + 1)
    const end = this.pending.indexOf("\n")
    const line = this.pending.toString("utf8", 0, end)
    this.pending = this.pending.subarray(end + 1)
    return line
  }

  /** The next `fileSize` bytes. An empty file has one empty window. */
  async *windows(fileSize: number): AsyncGenerator<Window> {
    for (let left = fileSize; ; left -= windowBytes) {
      const length = Math.min(left, windowBytes + overlapBytes)
      await this.fill(length)
      const bytes = this.pending.subarray(0, length)
      this.pending = this.pending.subarray(length === left ? length : windowBytes)
      yield { bytes, isFirst: left === fileSize, fileSize }
      if (length === left) return
    }
  }
}

/** Streams the blob of each entry, of any size, through one git process. */
export const readBlobs = <A extends { readonly id: string }>(
  directory: string,
  entries: ReadonlyArray<A>,
  visit: (entry: A, window: Window) => Promise<void>,
): GitCall<void> => {
  const readStdout = async (stdout: AsyncIterable<Buffer>): Promise<void> => {
    const reader = new ByteReader(stdout)
    for (const entry of entries) {
      const [, size] = / blob (\d+)$/.exec(await reader.line()) ?? []
      if (size === undefined) throw new Error(`falta o objeto ${entry.id}`)
      for await (const window of reader.windows(Number(size))) await visit(entry, window)
      await reader.line()
    }
  }
  const stdin = entries.map(({ id }) => `${id}\n`).join("")
  return entries.length === 0
    ? Effect.void
    : Effect.asVoid(local(directory, ["cat-file", "--batch"], { stdin, readStdout, env: realObjects }))
}
