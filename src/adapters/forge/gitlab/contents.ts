import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { isInFolder, parentOf } from "../../../domain/specs/folder.ts"
import { type Dialect, isRegularMode } from "../dialect.ts"
import { projectPath } from "./project.ts"

const Entry = Schema.Struct({ id: Schema.String, path: Schema.String, type: Schema.String, mode: maybe(Schema.String) })
const Branch = Schema.Struct({ commit: Schema.Struct({ id: Schema.String }) })
const Compared = Schema.Struct({
  diffs: maybe(Schema.Array(Schema.Struct({ old_path: Schema.String, new_path: Schema.String }))),
})

export const contents: Dialect["contents"] = (api, project) => {
  const repository = `${projectPath(project)}/repository`
  return {
    list: (commit, folder, { recursive }) =>
      api
        .list(
          `${repository}/tree?path=${encodeURIComponent(folder)}&ref=${encodeURIComponent(commit)}&recursive=${recursive}`,
          Entry,
        )
        .pipe(
          // A missing folder is a 404, or on older servers an empty list.
          Effect.catchIf(
            (cause) => cause.class === "nao_encontrado",
            () => Effect.succeed([]),
          ),
          Effect.map((entries) =>
            entries
              .filter(({ type }) => type !== "tree")
              .filter(({ path }) => (recursive ? isInFolder(folder, path) : parentOf(path) === folder))
              .map(({ id, path, type, mode }) => ({
                path,
                id,
                isRegular: type === "blob" && isRegularMode(mode),
                size: undefined,
              })),
          ),
        ),

    read: (id) =>
      Effect.map(api.text(`${repository}/blobs/${encodeURIComponent(id)}/raw`), (text) => Buffer.from(text)),

    tip: (branch) =>
      Effect.map(api.get(`${repository}/branches/${encodeURIComponent(branch)}`, Branch), ({ commit }) => commit.id),

    changedPaths: (from, to) =>
      Effect.map(
        api.get(
          `${repository}/compare?from=${encodeURIComponent(from)}&to=${encodeURIComponent(to)}&straight=true`,
          Compared,
        ),
        ({ diffs = [] }) => [...new Set(diffs.flatMap(({ old_path, new_path }) => [old_path, new_path]))],
      ),
  }
}
