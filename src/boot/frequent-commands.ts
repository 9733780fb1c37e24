/** What agents run all day. These also get a bundle of their own, which has far less to load. */
export const frequentCommands = ["us status", "onda proxima", "mr add", "pend add"] as const
export type FrequentCommand = (typeof frequentCommands)[number]
