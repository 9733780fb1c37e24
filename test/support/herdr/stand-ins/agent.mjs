#!/usr/bin/env node
// Stands for a coding agent in a real Herdr, which knows it by the name that it is run under.
// Like every program in the simulator, it holds the foreground until `q` or Ctrl+C.
process.stdin.setRawMode(true)
process.stdin.setEncoding("utf8").on("data", (keys) => {
  if (keys.trim() === "q" || keys.includes("\x03")) process.exit(0)
  process.stdout.write(keys)
})
