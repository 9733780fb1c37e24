import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { BranchDelivery } from "../../domain/deliveries/delivery.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, now, type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { keepStatusInThePast } from "../waves/story-status.ts"
import { mergeRequestCache } from "./merge-request-cache.ts"

export type PushedBranch = Pick<BranchDelivery, "repo" | "remote" | "branch" | "base" | "head">

/** Says whether anything changed: the same head again does not, and a merged delivery stays as it is. */
export const recordBranchDelivery = (
  story: Story,
  { repo, remote, branch, base, head }: PushedBranch,
): Query<boolean> =>
  Effect.gen(function* () {
    const known = story.branches.find((each) => each.repo === repo && each.branch === branch)
    if (known?.head === head || known?.state === "mesclada") return false
    const at = yield* now
    yield* execute`
      INSERT INTO ext_entrega (projeto, ref, repo, remoto, branch, base, head, estado, entregue_em, desde)
      VALUES (${story.project}, ${story.ref}, ${repo}, ${remote}, ${branch}, ${base}, ${head}, 'pronta', ${at}, ${at})
      ON CONFLICT (projeto, ref, repo, branch) DO UPDATE SET remoto = excluded.remoto, base = excluded.base,
        head = excluded.head, estado = excluded.estado, entregue_em = excluded.entregue_em, desde = excluded.desde`
    yield* record("entrega.add", story, { repo, branch, base, head })
    return true
  })

/** Ends a delivery, unless another head has been delivered since it was judged. `proof` goes to the journal. */
export const finishBranchDelivery = (
  story: Story,
  { repo, branch, head }: Pick<PushedBranch, "repo" | "branch" | "head">,
  state: "mesclada" | "fechada",
  proof: string,
): Query<void> =>
  Effect.gen(function* () {
    const known = story.branches.find((each) => each.repo === repo && each.branch === branch && each.head === head)
    if (known === undefined || known.state === state || known.state === "mesclada") return
    yield* execute`
      UPDATE ext_entrega SET estado = ${state}, desde = ${yield* now}
      WHERE projeto = ${story.project} AND ref = ${story.ref} AND repo = ${repo} AND branch = ${branch}`
    if (state === "mesclada") yield* keepStatusInThePast(story)
    yield* record("entrega.estado", story, { branch, head, de: known.state, para: state, prova: proof })
  })

const Carried = Schema.Struct({ url: Schema.String, branch: Schema.String, head: Schema.String })

/** What the motor delivered for the stories whose MRs were merged into this branch of a forge's project. */
export const headsMergedInto = (path: string, target: string): Query<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const rows = yield* select(Carried)`
      SELECT url, branch, head FROM ext_entrega JOIN mr USING (projeto, ref)
      WHERE projeto_path = ${path} AND mr.estado = 'mesclada' ORDER BY ext_entrega.id`
    const cache = yield* mergeRequestCache.read(rows.map(({ url }) => url))
    return rows.flatMap(({ url, branch, head }) => {
      const merged = cache.get(url)?.value
      return merged?.sourceBranch === branch && merged.targetBranch === target ? [head] : []
    })
  })

/** For a branch that goes on as an MR. */
export const dropBranchDelivery = (
  { project, ref }: Story,
  { repo, branch }: Pick<PushedBranch, "repo" | "branch">,
): Query<void> =>
  execute`DELETE FROM ext_entrega WHERE projeto = ${project} AND ref = ${ref} AND repo = ${repo} AND branch = ${branch}`
