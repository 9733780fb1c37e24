import type { Topic } from "../../kit/command.ts"

export const motorTopic: Topic = { title: "Motor", commands: {} }
