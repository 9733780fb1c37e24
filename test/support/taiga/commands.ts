import { randomUUID } from "node:crypto"
import { parseArgs } from "node:util"
import { notFound, usage } from "./errors.ts"
import {
  asDetailed,
  asListed,
  assigneesOf,
  change,
  checkVersion,
  type Fields,
  me,
  memberNamed,
  type Story,
  statuses,
  statusNamed,
} from "./model.ts"

const text = { type: "string" } as const
const texts = { type: "string", multiple: true } as const
const toggle = { type: "boolean" } as const

const options = {
  project: text,
  output: text,
  status: text,
  assignee: text,
  closed: text,
  search: text,
  ref: text,
  kind: text,
  body: text,
  "body-file": text,
  block: text,
  "owner-assignee": text,
  tag: texts,
  "add-tag": texts,
  "remove-tag": texts,
  "add-assignee": texts,
  "remove-assignee": texts,
  field: texts,
  unblock: toggle,
  "clear-owner-assignee": toggle,
}

const parse = (args: string[]) => {
  try {
    return parseArgs({ args, options, allowPositionals: true })
  } catch (error) {
    throw usage(String(error))
  }
}

type Flags = ReturnType<typeof parse>["values"]

const lowerCased = (tags: string[] = []) => tags.map((tag) => tag.toLowerCase())

const list = (stories: Story[], flags: Flags) => {
  const status = flags.status && statusNamed(flags.status).name
  const assignee = flags.assignee && memberNamed(flags.assignee)
  return stories
    .filter((story) => !status || story.status === status)
    .filter((story) => !assignee || assigneesOf(story).includes(assignee))
    .filter((story) => !flags.ref || story.ref === Number(flags.ref))
    .filter((story) => story.subject.toLowerCase().includes(flags.search?.toLowerCase() ?? ""))
    .filter((story) => lowerCased(flags.tag).every((tag) => story.tags.includes(tag)))
    .map(asListed)
    .filter((story) => !flags.closed || String(story.is_closed) === flags.closed)
}

const update = (story: Story, flags: Flags) => {
  const owner = flags["owner-assignee"] ? memberNamed(flags["owner-assignee"]) : story.assignedTo
  const assignedTo = flags["clear-owner-assignee"] ? null : owner
  const added = (flags["add-assignee"] ?? []).map(memberNamed)
  const removed = (flags["remove-assignee"] ?? []).map(memberNamed)
  if (assignedTo !== null && removed.includes(assignedTo)) throw usage("the main assignee needs --clear-owner-assignee")
  const tags = new Set(lowerCased([...(flags.tag ?? story.tags), ...(flags["add-tag"] ?? [])]))
  change(story, {
    assignedTo,
    assignedUsers: [...new Set([...story.assignedUsers, ...added])].filter((id) => !removed.includes(id)),
    tags: [...tags].filter((tag) => !lowerCased(flags["remove-tag"]).includes(tag)),
    status: flags.status ? statusNamed(flags.status).name : story.status,
    blockedNote: flags.unblock ? null : (flags.block ?? story.blockedNote),
  })
  return asDetailed(story)
}

const comment = (story: Story, flags: Flags, stdin: string) => {
  const body = flags["body-file"] === "-" ? stdin : flags.body
  if (!body?.trim()) throw usage("the comment is empty")
  story.comments.push({ id: randomUUID(), text: body, createdAt: new Date().toISOString() })
  story.version += 1
  return asDetailed(story)
}

const comments = (story: Story) =>
  [...story.comments].reverse().map(({ id, text, createdAt }) => ({
    id,
    comment: text,
    user: { pk: me.id, username: me.username },
    created_at: createdAt,
    edit_comment_date: null,
    delete_comment_date: null,
    is_system: false,
    story_ref: story.ref,
    url: asListed(story).url,
  }))

const jsonOrText = (value: string) => {
  try {
    return JSON.parse(value)
  } catch {
    return value
  }
}

/** Through the raw API a tag is a pair of name and colour, and a story has no URL. */
const asRaw = (story: Story) => ({ ...asDetailed(story), tags: story.tags.map((tag) => [tag, null]), url: undefined })

const patch = (story: Story, flags: Flags) => {
  const pairs = (flags.field ?? []).map((field) => field.split(/=(.*)/s))
  const sent = Object.fromEntries(pairs.map(([name, value = ""]) => [name, jsonOrText(value)]))
  const fields: Partial<Fields> = {
    ...("status" in sent && { status: statusNamed(sent.status).name }),
    ...("tags" in sent && { tags: lowerCased(sent.tags.map((tag: string | string[]) => [tag].flat()[0])) }),
    ...("assigned_to" in sent && { assignedTo: sent.assigned_to }),
    ...("assigned_users" in sent && { assignedUsers: sent.assigned_users }),
  }
  checkVersion(story, sent.version, fields)
  change(story, fields)
  return asRaw(story)
}

const api = (all: Story[], method: string | undefined, path: string | undefined, flags: Flags) => {
  if (method === "GET" && path === "users/me") return me
  const story = all.find(({ id }) => path === `userstories/${id}`)
  if (!story) throw notFound('{"_error_message": "Not found."}')
  return method === "PATCH" ? patch(story, flags) : asRaw(story)
}

/** Runs one command line and returns what it prints, or throws a `TaigaError`. A project exists once it has a story. */
export const runCommand = (all: Story[], args: string[], stdin: string): unknown => {
  const { values: flags, positionals } = parse(args)
  const [noun, verb, operand] = positionals
  if (flags.output !== "json") throw usage("this stand-in prints only --output json")
  if (noun === "api") return api(all, verb, operand, flags)

  if (!flags.project) throw usage("no project: pass --project")
  const stories = all.filter(({ project }) => project === flags.project)
  if (stories.length === 0) throw notFound('{"_error_message": "No Project matches the given query."}')
  if (noun === "status" && verb === "list") return statuses
  if (noun !== "story") throw usage(`unknown command "${noun}"`)
  if (verb === "list") return list(stories, flags)

  if (!/^[1-9]\d*$/.test(operand ?? "")) throw usage("REF must be a positive integer")
  const story = stories.find(({ ref }) => ref === Number(operand))
  if (!story) throw notFound('{"_error_message": "No UserStory matches the given query."}')
  if (verb === "get") return asDetailed(story)
  if (verb === "update") return update(story, flags)
  if (verb === "comment") return comment(story, flags, stdin)
  if (verb === "comments") return comments(story)
  throw usage(`unknown command "story ${verb}"`)
}
