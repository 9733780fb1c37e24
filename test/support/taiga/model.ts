import { isDeepStrictEqual } from "node:util"
import { notFound, TaigaError } from "./errors.ts"

export const me = { id: 5, username: "motor" }
const members = [me, { id: 6, username: "ana" }]

export const statuses = [
  { id: 20, name: "New", is_closed: false },
  { id: 21, name: "Ready", is_closed: false },
  { id: 22, name: "In progress", is_closed: false },
  { id: 23, name: "Ready for test", is_closed: false },
  { id: 24, name: "Done", is_closed: true },
]

export interface Fields {
  subject: string
  description: string
  /** The name of one of `statuses`. */
  status: string
  tags: string[]
  assignedTo: number | null
  assignedUsers: number[]
  blockedNote: string | null
  epics?: { ref: number; subject: string; project: { slug: string } }[]
}

export interface Story extends Fields {
  readonly id: number
  readonly project: string
  readonly ref: number
  version: number
  /** Oldest first. */
  readonly comments: { id: string; text: string; createdAt: string }[]
  /** The version in which each field last changed: Taiga checks a stale version field by field. */
  readonly changedIn: Record<string, number>
}

export const statusNamed = (nameOrId: string | number) => {
  const status = statuses.find(({ id, name }) => name === nameOrId || String(id) === String(nameOrId))
  if (!status) throw notFound(`status "${nameOrId}" not found`)
  return status
}

export const memberNamed = (name: string) => {
  const member = name === "me" ? me : members.find(({ username }) => username === name)
  if (!member) throw notFound(`member "${name}" not found`)
  return member.id
}

export const blankStory = (id: number, project: string, ref: number): Story => ({
  id,
  project,
  ref,
  version: 1,
  subject: `Story ${ref}`,
  description: "",
  status: "New",
  tags: [],
  assignedTo: null,
  assignedUsers: [],
  blockedNote: null,
  comments: [],
  changedIn: {},
})

export const change = (story: Story, fields: Partial<Fields>) => {
  const before = new Map(Object.entries(story))
  const changed = Object.entries(fields).filter(([name, value]) => !isDeepStrictEqual(before.get(name), value))
  if (changed.length === 0) return
  Object.assign(story, fields, { version: story.version + 1 })
  for (const [name] of changed) story.changedIn[name] = story.version
}

export const checkVersion = (story: Story, version: number, fields: Partial<Fields>) => {
  const stale = Object.keys(fields).some((name) => name !== "assignedTo" && (story.changedIn[name] ?? 0) > version)
  if (stale || !(version >= 1 && version <= story.version)) {
    throw new TaigaError(4, "version_conflict", `{"version": "The version doesn't match with the current one"}`)
  }
}

export const assigneesOf = ({ assignedTo, assignedUsers }: Story) => [
  ...new Set(assignedTo === null ? assignedUsers : [assignedTo, ...assignedUsers]),
]

export const asListed = (story: Story) => {
  const {
    id: status,
    name,
    is_closed,
  } = statuses.find(({ name }) => name === story.status) ?? {
    id: 99,
    name: story.status,
    is_closed: false,
  }
  return {
    id: story.id,
    ref: story.ref,
    project: 7,
    version: story.version,
    subject: story.subject,
    status,
    status_extra_info: { name, is_closed },
    is_closed,
    is_blocked: story.blockedNote !== null,
    blocked_note: story.blockedNote ?? "",
    assigned_to: story.assignedTo,
    assigned_users: assigneesOf(story),
    tags: story.tags,
    epics: story.epics ?? null,
    kanban_order: story.ref,
    backlog_order: story.ref,
    modified_date: "2026-10-01T12:00:00.000Z",
    url: `https://taiga.test/project/${story.project}/us/${story.ref}`,
  }
}

export const asDetailed = (story: Story) => ({
  ...asListed(story),
  description: story.description,
  custom_attributes: {},
})
