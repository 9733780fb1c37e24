// Hands its command line to the test's process, which holds the state, and prints the answer.
import { readFileSync } from "node:fs"
import { connect } from "node:net"
import { json } from "node:stream/consumers"

const [socket, ...args] = process.argv.slice(2)
const stdin = args.includes("-") ? readFileSync(0, "utf8") : ""

const { exitCode, stdout, stderr } = await json(connect(socket).end(JSON.stringify({ args, stdin })))
process.stdout.write(stdout)
process.stderr.write(stderr)
process.exitCode = exitCode
