import type { Topic } from "../../kit/command.ts"

export const installTopic: Topic = { title: "Instalação", commands: {} }
