// Trees, blobs, branches and comparisons of a project that has a bare repository, in each forge's shape.
import { spawnSync } from "node:child_process"
import type { ForgeRequest, Host, Reply, Tool } from "./model.ts"

const notFound: Reply = { status: 404, body: { message: "Not Found" } }
const ok = (body: unknown): Reply => ({ status: 200, body })

const gitIn = (bare: string) => {
  const run = (...args: string[]) => {
    const { status, stdout } = spawnSync("git", ["-C", bare, ...args], { maxBuffer: 1 << 26 })
    return status === 0 ? stdout : undefined
  }
  return {
    blob: (id: string) => run("cat-file", "blob", id),
    tip: (branch: string) => run("rev-parse", "--verify", `refs/heads/${branch}`)?.toString().trim(),
    tree: (tree: string, recursive: boolean) =>
      run("ls-tree", "-z", "--long", ...(recursive ? ["-r", "-t"] : []), tree)
        ?.toString()
        .split("\0")
        .filter(Boolean)
        .map((line) => {
          const [, mode, type, id, size, path] = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(line) ?? []
          return { mode, type, id, size: Number(size) || undefined, path }
        }),
    changes: (range: string) => {
      const listed = run("diff", "--name-status", "-z", "-M", range)?.toString()
      return (
        listed === undefined ? undefined : Array.from(listed.matchAll(/R\d+\0(.*?)\0(.*?)\0|[ADMT]\0(.*?)\0/gs))
      )?.map(([, from, to, only]) => ({ from: from ?? only, to: to ?? only }))
    },
  }
}

type Git = ReturnType<typeof gitIn>

const asGitHub = (git: Git, route: string, name: string, query: URLSearchParams) => {
  if (route === "git/trees") {
    const entries = git.tree(name, query.has("recursive"))
    return entries && ok({ truncated: false, tree: entries.map(({ id, ...entry }) => ({ ...entry, sha: id })) })
  }
  if (route === "git/blobs") {
    const bytes = git.blob(name)
    return bytes && ok({ encoding: "base64", content: bytes.toString("base64").replace(/.{60}/g, "$&\n") })
  }
  if (route === "branches") {
    const sha = git.tip(name)
    return sha === undefined ? undefined : ok({ commit: { sha } })
  }
  // Only the first page has files.
  const files = git
    .changes(name)
    ?.map(({ from, to }) => ({ filename: to, ...(from !== to && { previous_filename: from }) }))
  return files && ok({ files: query.get("page") === "1" ? files : [] })
}

const asGitLab = (git: Git, route: string, name: string, query: URLSearchParams) => {
  if (route === "tree") {
    const [folder, page] = [query.get("path"), Number(query.get("page"))]
    const entries = git.tree(`${query.get("ref")}:${folder}`, query.get("recursive") === "true")
    const listed = entries?.map(({ size: _, path, ...entry }) => ({ ...entry, path: `${folder}/${path}` }))
    return listed && ok(listed.slice((page - 1) * 100, page * 100))
  }
  if (route === "blobs") {
    const text = git.blob(name.replace(/\/raw$/, ""))?.toString()
    return text === undefined ? undefined : { ...ok(text), headers: { "content-type": "text/plain; charset=utf-8" } }
  }
  if (route === "branches") {
    const id = git.tip(name)
    return id === undefined ? undefined : ok({ commit: { id } })
  }
  const changes = git.changes(`${query.get("from")}..${query.get("to")}`)
  return changes && ok({ diffs: changes.map(({ from, to }) => ({ old_path: from, new_path: to })) })
}

const routes = {
  gh: /\/repos\/([^/]+\/[^/]+)\/(git\/trees|git\/blobs|branches|compare)\/(.+)$/,
  glab: /\/projects\/([^/]+)\/repository\/(tree|blobs|branches|compare)\/?(.*)$/,
}

/** Undefined for a request that is not about a project's contents. */
export const answerWithContents = (tool: Tool, request: ForgeRequest, host: Host): Reply | undefined => {
  const { pathname, searchParams } = new URL(request.path, "http://forge")
  const [, path, route, name] = routes[tool].exec(pathname)?.map(decodeURIComponent) ?? []
  if (route === undefined) return undefined
  const bare = host.project(path)?.bare
  return (bare && (tool === "gh" ? asGitHub : asGitLab)(gitIn(bare), route, name, searchParams)) || notFound
}
