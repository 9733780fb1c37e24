import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { type Api, type Request, whenRefused } from "../api.ts"
import type { Dialect } from "../dialect.ts"

export const repoPath = (path: string): string => `repos/${path.split("/").map(encodeURIComponent).join("/")}`

const User = Schema.Struct({ login: Schema.String })
const Permission = Schema.Struct({ permission: Schema.String })

const Repository = Schema.Struct({
  id: maybe(Schema.Int),
  full_name: maybe(Schema.String),
  default_branch: maybe(Schema.String),
  fork: maybe(Schema.Boolean),
  archived: maybe(Schema.Boolean),
  has_pull_requests: maybe(Schema.Boolean),
  permissions: maybe(Schema.Struct({ pull: maybe(Schema.Boolean), push: maybe(Schema.Boolean) })),
})

export const login: Dialect["login"] = (api) => Effect.map(api.get("user", User), (user) => user.login)

export const repository: Dialect["repository"] = (api, path) =>
  Effect.map(api.get(repoPath(path), Repository), ({ archived, permissions, ...found }) => ({
    id: found.id ?? 0,
    path: found.full_name ?? path,
    defaultBranch: found.default_branch ?? null,
    isFork: found.fork ?? false,
    // An app's token is told that it may not even pull, which says nothing of what it may do.
    canPush: !archived && (permissions?.push !== false || permissions.pull === false),
    canOpenMergeRequests: !archived && found.has_pull_requests !== false,
  }))

/** A check that the forge refuses is a no. */
export const mayPush = (api: Api, path: string, user: string): Request<boolean> =>
  api.get(`${repoPath(path)}/collaborators/${encodeURIComponent(user)}/permission`, Permission).pipe(
    Effect.map(({ permission }) => ["admin", "maintain", "write"].includes(permission)),
    whenRefused(false),
  )

export const isCommitter: Dialect["isCommitter"] = (api, path, person) => mayPush(api, path, person.login)
