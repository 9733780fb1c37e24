import {
  type Job,
  type MergeMethod,
  type MergeRequest,
  nextId,
  notesOf,
  type Project,
  type Review,
  type User,
  viewer,
} from "./model.ts"
import { changedFiles, merge } from "./repository.ts"

interface NewComment {
  by?: string
  body: string
  /** By default it opens a new one. */
  thread?: string
  path?: string
  line?: number
  editedBy?: string
  pending?: boolean
}

/** What reviewers, maintainers and CI do to an MR, given by its URL. */
export const people = (
  at: (url: string) => { project: Project; mr: MergeRequest },
  userOf: (login: string) => User,
) => ({
  /** Adds a failed job to the head's pipeline, or with `anew` to another pipeline of that head. */
  failPipeline: (url: string, { anew = false, ...job }: Partial<Job> & { anew?: boolean } = {}) => {
    const { project, mr } = at(url)
    const last = mr.jobs.at(-1)
    const run = last?.head === mr.head && !anew ? last.run : nextId()
    mr.jobs.push({
      id: nextId(),
      run,
      head: mr.head,
      name: "test",
      log: "failed\n",
      cause: "code",
      elsewhere: false,
      ...job,
    })
    project.put(mr.number, { pipeline: "falhou" })
  },

  /** Gives the thread's id. */
  comment: (
    url: string,
    { by = "member", body, thread: id, path = "README.md", line = 1, editedBy, pending }: NewComment,
  ) => {
    const { threads } = at(url).mr
    const existing = threads.find((each) => each.id === id)
    const thread = existing ?? { id: `thread-${nextId()}`, path, line, notes: [], resolved: false }
    if (!existing) threads.push(thread)
    thread.notes.push({
      id: nextId(),
      by: userOf(by),
      body,
      pending,
      editedBy: editedBy ? userOf(editedBy) : undefined,
    })
    return thread.id
  },

  resolve: (url: string, id: string) => {
    for (const thread of at(url).mr.threads) thread.resolved ||= thread.id === id
  },

  review: (
    url: string,
    { by = "member", verdict, body = "" }: { by?: string; verdict: Review["verdict"]; body?: string },
  ) => {
    const { mr } = at(url)
    mr.reviews.push({ id: nextId(), by: userOf(by), verdict, body, head: mr.head })
  },

  /** What the clients' account posted, oldest first. `thread` is null for a comment on the MR itself. */
  replies: (url: string) => {
    const { mr } = at(url)
    return notesOf(mr)
      .filter(({ by }) => by.login === viewer)
      .sort((a, b) => a.id - b.id)
      .map((note) => ({ thread: mr.threads.find(({ notes }) => notes.includes(note))?.id ?? null, body: note.body }))
  },

  /** Gives the target's new tip. It throws where the forge would refuse: on a conflict, a draft or an ended MR. */
  merge: (
    url: string,
    { method = "squash", deleteBranch = false }: { method?: MergeMethod; deleteBranch?: boolean } = {},
  ) => {
    const { project, mr } = at(url)
    return merge(project, mr, method, deleteBranch)
  },

  /** The files that the MR's page shows as changed. */
  diff: (url: string) => {
    const { project, mr } = at(url)
    return changedFiles(project, mr)
  },
})
