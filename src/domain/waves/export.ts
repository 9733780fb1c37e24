import { Document, isScalar, isSeq, visit } from "yaml"
import type { Coordinator } from "./coordinator.ts"
import type { DeclaredStory, DeclaredWave } from "./diff.ts"
import type { WaveFile } from "./file.ts"
import { type StoryKey, storyKey, storyOfKey } from "./refs.ts"

type Exported = typeof WaveFile.Encoded

/** The shortest file that declares these waves. */
export const waveFileOf = ({ name, defaultProject }: Coordinator, waves: ReadonlyArray<DeclaredWave>): Exported => {
  const refOf = (key: StoryKey): string | number => {
    const { project, ref } = storyOfKey(key)
    return project === defaultProject ? ref : key
  }
  const entryOf = (story: DeclaredStory): Exported["ondas"][number]["us"][number] => {
    const ref = refOf(storyKey(story))
    const details = {
      ...(story.dependsOn.length > 0 && { depende: story.dependsOn.map(refOf) }),
      ...(story.title !== null && { titulo: story.title }),
      ...(story.description !== null && { descricao: story.description }),
    }
    return Object.keys(details).length === 0 ? ref : { ref, ...details }
  }
  return {
    versao: 1,
    coordenador: name,
    projeto: defaultProject ?? undefined,
    ondas: waves.map((wave) => ({
      ...(wave.name ? { nome: wave.name } : { id: wave.id }),
      titulo: wave.title,
      ate: wave.limit,
      ordem: wave.order,
      max_paralelo: wave.maxParallel ?? undefined,
      esperar_merge: wave.waitForMerge || undefined,
      us: wave.stories.map(entryOf),
    })),
  }
}

/** What a terminal would obey or hide, and what the reader takes for a wrong encoding. */
const needsEscape = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\uFFFD]/gu

const escaped = (character: string): string => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, "0")}`

/** Escapes work only between double quotes, so any text that needs one goes there. */
export const asYaml = (file: Exported): string => {
  const document = new Document(file)
  visit(document, {
    Scalar: (_, node) => {
      if (String(node.value).search(needsEscape) !== -1 || /^\s|^$/.test(String(node.value))) node.type = "QUOTE_DOUBLE"
    },
    Pair: (_, { key, value }) => {
      if (isScalar(key) && key.value === "depende" && isSeq(value)) value.flow = true
    },
  })
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(needsEscape, escaped)
}
