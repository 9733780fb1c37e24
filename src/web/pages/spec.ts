import { questionUrl } from "../../domain/questions/question.ts"
import type { SpecContent } from "../../domain/specs/files.ts"
import type { Spec } from "../../domain/specs/spec.ts"
import type { Story } from "../../domain/waves/story.ts"
import { specPath, storyPath } from "../../domain/web/paths.ts"
import { html, outsideLink, withQuery } from "../html.ts"
import { badge, emptyState, facts, heading, notice, sentence, when } from "../parts/basics.ts"
import { specReader } from "../parts/spec.ts"
import { specLooks } from "../parts/story.ts"
import type { Page, View } from "./layout.ts"

interface SpecDetails {
  readonly story: Story
  readonly spec: Spec
  readonly content: SpecContent
  readonly tab: string | null
}

export const specPage = (_: View, { story, spec, content: { version, error }, tab }: SpecDetails): Page => {
  const path = specPath(story.key)
  const { mergeRequestUrl } = spec
  const asking = story.questions.find(({ id, state }) => id === spec.validation && state === "aberta")
  return {
    title: `Spec da ${story.id}`,
    section: "central",
    source: withQuery(path, { aba: tab ?? undefined }),
    width: "reading",
    body: html`${heading({
      back: [storyPath(story.key), story.key],
      above: badge(specLooks[spec.state]),
      title: story.title ?? `Spec da ${story.id}`,
      below: facts(
        version && html`commit <code>${version.sha.slice(0, 12)}</code>`,
        version && html`lida em ${when(version.readAt)}`,
        spec.version > 1 && html`versão ${spec.version}, substituída em ${when(spec.updatedAt)}`,
        outsideLink(mergeRequestUrl, "MR da spec"),
      ),
    })}
    ${asking && notice("attention", "question", html`<a href="${questionUrl(undefined, asking)}">Esta spec espera a sua validação.</a>`)}
    ${error && notice("bad", "alert", ["A última leitura falhou: ", sentence(error.message)])}
    ${
      version
        ? specReader({ files: version.files, path, tab, mergeRequestUrl })
        : emptyState("spec", "A spec ainda não foi lida", "Ela aparece aqui assim que o daemon a buscar na forja.")
    }`,
  }
}
