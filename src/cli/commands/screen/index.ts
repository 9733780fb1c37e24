import type { Topic } from "../../kit/command.ts"

export const screenTopic: Topic = { title: "Central", commands: {} }
