import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { type Api, type Request, whenRefused } from "../api.ts"
import type { Dialect } from "../dialect.ts"

/** By its path or its id. */
export const projectPath = (project: string | number): string => `projects/${encodeURIComponent(project)}`

const developerLevel = 30

const User = Schema.Struct({ id: Schema.Int, username: Schema.String, is_admin: maybe(Schema.Boolean) })
const Account = Schema.Struct({ bot: maybe(Schema.Boolean) })
const Access = Schema.Struct({ access_level: Schema.Int, state: maybe(Schema.String) })

const Project = Schema.Struct({
  id: Schema.Int,
  path_with_namespace: maybe(Schema.String),
  default_branch: maybe(Schema.String),
  forked_from_project: maybe(Schema.Object),
  archived: maybe(Schema.Boolean),
  merge_requests_enabled: maybe(Schema.Boolean),
  can_create_merge_request_in: maybe(Schema.Boolean),
  permissions: maybe(Schema.Struct({ project_access: maybe(Access), group_access: maybe(Access) })),
})

const allowsPush = (access: typeof Access.Type | undefined): boolean =>
  access !== undefined && access.access_level >= developerLevel && (access.state ?? "active") === "active"

export const currentUser = (api: Api): Request<typeof User.Type> => api.get("user", User)

export const login: Dialect["login"] = (api) => Effect.map(currentUser(api), ({ username }) => username)

/** A check that the forge refuses is a no. */
export const mayPush = (api: Api, path: string, userId: number | string): Request<boolean> =>
  api.get(`${projectPath(path)}/members/all/${userId}`, Access).pipe(Effect.map(allowsPush), whenRefused(false))

/** A project's `permissions` leave out administrators, and access through a group that it is shared with. */
const mayPushIndirectly = (api: Api, path: string): Request<boolean> =>
  Effect.flatMap(currentUser(api), (user) => (user.is_admin ? Effect.succeed(true) : mayPush(api, path, user.id)))

export const repository: Dialect["repository"] = (api, asked) =>
  Effect.gen(function* () {
    const { archived, permissions, ...project } = yield* api.get(projectPath(asked), Project)
    const path = project.path_with_namespace ?? asked
    const directly = !permissions || [permissions.project_access, permissions.group_access].some(allowsPush)
    return {
      id: project.id,
      path,
      defaultBranch: project.default_branch ?? null,
      isFork: project.forked_from_project !== undefined,
      canPush: !archived && (directly || (yield* mayPushIndirectly(api, path))),
      canOpenMergeRequests:
        !archived && project.merge_requests_enabled !== false && project.can_create_merge_request_in !== false,
    }
  })

/** An access token's bot is a member like any other, and a note does not say that its author is one. */
export const isCommitter: Dialect["isCommitter"] = (api, path, { id }) =>
  Effect.gen(function* () {
    if (!(yield* mayPush(api, path, id))) return false
    const account = yield* api.get(`users/${id}`, Account).pipe(whenRefused(undefined))
    return !account?.bot
  })
