import type { Dialect } from "../dialect.ts"
import { observe } from "./batch.ts"
import { contents } from "./contents.ts"
import { approvedHead, comment, discussion } from "./discussions.ts"
import { addLabel, addReviewer, create, fromBranch, get, openInto, update } from "./merge-requests.ts"
import { failedPipeline } from "./pipelines.ts"
import { isCommitter, login, repository } from "./project.ts"

export const gitlab: Dialect = {
  urlSegment: "-/merge_requests",
  login,
  repository,
  contents,
  observe,
  get,
  approvedHead,
  fromBranch,
  openInto,
  create,
  addLabel,
  addReviewer,
  update,
  failedPipeline,
  discussion,
  isCommitter,
  comment,
}
