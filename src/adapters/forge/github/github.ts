import type { Dialect } from "../dialect.ts"
import { approvedHead, observe } from "./batch.ts"
import { failedPipeline } from "./checks.ts"
import { contents } from "./contents.ts"
import { addLabel, addReviewer, create, fromBranch, get, openInto, update } from "./pulls.ts"
import { isCommitter, login, repository } from "./repository.ts"
import { comment, discussion } from "./reviews.ts"

export const github: Dialect = {
  urlSegment: "pull",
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
