import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { unreadable } from "../../../domain/sources/source-failure.ts"
import { maxPages, type Request } from "../api.ts"
import { type Dialect, isRegularMode } from "../dialect.ts"
import { repoPath } from "./repository.ts"

const Entry = Schema.Struct({
  path: Schema.String,
  type: Schema.String,
  sha: Schema.String,
  mode: maybe(Schema.String),
  size: maybe(Schema.Number),
})
const Tree = Schema.Struct({ tree: Schema.Array(Entry), truncated: maybe(Schema.Boolean) })
const Blob = Schema.Struct({ content: Schema.String, encoding: Schema.Literal("base64", "utf-8") })
const Branch = Schema.Struct({ commit: Schema.Struct({ sha: Schema.String }) })
const Compared = Schema.Struct({
  files: maybe(Schema.Array(Schema.Struct({ filename: Schema.String, previous_filename: maybe(Schema.String) }))),
})

const pageSize = 100

export const contents: Dialect["contents"] = (api, project) => {
  const repo = repoPath(project)

  const tree = (id: string, recursive: boolean): Request<ReadonlyArray<typeof Entry.Type>> =>
    Effect.flatMap(
      api.get(`${repo}/git/trees/${encodeURIComponent(id)}${recursive ? "?recursive=1" : ""}`, Tree),
      ({ tree, truncated }) =>
        truncated ? unreadable(`gh: a listagem da árvore ${id} veio truncada`) : Effect.succeed(tree),
    )

  return {
    // One level at a time, since a large repository's whole tree comes truncated.
    list: (commit, folder, { recursive }) =>
      Effect.gen(function* () {
        let id = commit
        for (const name of folder.split("/")) {
          const found = (yield* tree(id, false)).find(({ path, type }) => path === name && type === "tree")
          if (found === undefined) return []
          id = found.sha
        }
        return (yield* tree(id, recursive))
          .filter(({ type }) => type !== "tree")
          .map(({ path, type, sha, mode, size }) => ({
            path: `${folder}/${path}`,
            id: sha,
            isRegular: type === "blob" && isRegularMode(mode),
            size,
          }))
      }),

    read: (id) =>
      Effect.map(api.get(`${repo}/git/blobs/${encodeURIComponent(id)}`, Blob), ({ content, encoding }) =>
        Buffer.from(content, encoding),
      ),

    tip: (branch) =>
      Effect.map(api.get(`${repo}/branches/${encodeURIComponent(branch)}`, Branch), ({ commit }) => commit.sha),

    changedPaths: (from, to) =>
      Effect.gen(function* () {
        const endpoint = `${repo}/compare/${encodeURIComponent(from)}...${encodeURIComponent(to)}?per_page=${pageSize}`
        const paths = new Set<string>()
        for (let page = 1; page <= maxPages; page++) {
          const { files = [] } = yield* api.get(`${endpoint}&page=${page}`, Compared)
          const known = paths.size
          for (const { filename, previous_filename } of files) paths.add(filename).add(previous_filename ?? filename)
          if (files.length < pageSize || paths.size === known) break
        }
        return [...paths]
      }),
  }
}
