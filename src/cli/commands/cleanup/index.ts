import type { Topic } from "../../kit/command.ts"

export const cleanupTopic: Topic = { title: "Limpeza", commands: {} }
