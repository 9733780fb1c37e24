import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { SpecLink } from "../../domain/specs/link.ts"
import { timestamp } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, type Fragment, fragment, now, type Query, select, selectFirst, selectOne } from "../db/query.ts"
import { record } from "../waves/journal.ts"

/** True for a row of `spec_link` that opens its spec at that time. */
const isActiveLink = (at: string): Fragment =>
  fragment`revogado_em IS NULL AND (expira_em IS NULL OR expira_em > ${at})`

export const listLinks = ({ project, ref }: StoryRef): Query<ReadonlyArray<SpecLink>> =>
  Effect.flatMap(
    now,
    (at) => select(SpecLink)`
      SELECT id, rotulo, criado_em, expira_em, revogado_em, ultimo_acesso, acessos,
        iif(${isActiveLink(at)}, 'ativo', iif(revogado_em IS NULL, 'expirado', 'revogado')) AS estado
      FROM spec_link WHERE projeto = ${project} AND ref = ${ref} ORDER BY id`,
  )

const findLink = (story: Story, id: number): Query<SpecLink> =>
  Effect.flatMap(listLinks(story), (links) => {
    const link = links.find((each) => each.id === id)
    return link
      ? Effect.succeed(link)
      : problem("nao_encontrado", `${story.key} não tem o link ${id}`, `veja \`orq spec link listar ${story.key}\``)
  })

export interface NewLink {
  readonly label: string
  readonly lifetime: Duration.Duration | undefined
}

/** Only the hash of its code is kept. */
export const addLink = (story: Story, hash: string, { label, lifetime }: NewLink): Query<SpecLink> =>
  Effect.gen(function* () {
    const at = yield* now
    const expiresAt = lifetime ? timestamp(Date.parse(at) + Duration.toMillis(lifetime)) : null
    const { id } = yield* selectOne(Schema.Struct({ id: Schema.Int }))`
      INSERT INTO spec_link (projeto, ref, hash, rotulo, criado_em, expira_em)
      VALUES (${story.project}, ${story.ref}, ${hash}, ${label}, ${at}, ${expiresAt}) RETURNING id`
    yield* record("spec.link.gerar", story, { id, rotulo: label, expira_em: expiresAt })
    return yield* findLink(story, id)
  })

export const revokeLink = (story: Story, id: number): Query<SpecLink> =>
  Effect.gen(function* () {
    const { label, revokedAt } = yield* findLink(story, id)
    if (revokedAt !== null) return yield* problem("link_ja_revogado", `o link ${id} de ${story.key} já foi revogado`)
    yield* execute`UPDATE spec_link SET revogado_em = ${yield* now} WHERE id = ${id}`
    yield* record("spec.link.revogar", story, { id, rotulo: label })
    return yield* findLink(story, id)
  })

const Owner = Schema.Struct({ project: Schema.String, ref: Schema.Int })

/** Undefined unless the link is active. */
export const storyOfLink = (hash: string): Query<StoryRef | undefined> =>
  Effect.flatMap(
    now,
    (at) => selectFirst(Owner)`
      SELECT projeto AS project, ref FROM spec_link WHERE hash = ${hash} AND ${isActiveLink(at)}`,
  )

export const countAccess = (hash: string): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      UPDATE spec_link SET acessos = acessos + 1, ultimo_acesso = ${at} WHERE hash = ${hash} AND ${isActiveLink(at)}`,
  )
