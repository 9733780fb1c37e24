import type { ForgeTool } from "../../domain/deliveries/merge-request.ts"
import type { Dialect } from "./dialect.ts"
import { github } from "./github/github.ts"
import { gitlab } from "./gitlab/gitlab.ts"

export const dialects: Record<ForgeTool, Dialect> = { gh: github, glab: gitlab }
