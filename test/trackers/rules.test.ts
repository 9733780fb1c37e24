import { expect, test } from "vitest"
import { isWithheldFromAgents } from "../../src/domain/trackers/credentials.ts"
import { responsibleFor } from "../../src/domain/trackers/vetting.ts"

const event = (text: string) => {
  const [login, at] = text.split("@")
  return { by: login ? { id: login, login } : undefined, at: Number(at) }
}

test.each([
  ["an edit before the label is covered by it", ["ana@5"], ["eve@4"], ["ana"]],
  ["an edit in the label's second is not", ["ana@5"], ["eve@5"], ["ana", "eve"]],
  ["a later edit does not hide an earlier one", ["ana@5"], ["eve@6", "ana@7"], ["ana", "eve"]],
  ["only the latest label counts", ["eve@1", "ana@5"], ["eve@3"], ["ana"]],
  ["an edit with no readable time counts", ["ana@5"], ["eve@never"], ["ana", "eve"]],
  ["a deleted account is nobody", ["ana@5"], ["@6"], ["ana", undefined]],
  ["a label with no record is nobody's", [], [], [undefined]],
])("who answers for an issue: %s", (_, labellings, edits, logins) => {
  const history = { hasLabel: true, labellings: labellings.map(event), edits: edits.map(event) }
  expect(responsibleFor(history).map(({ person }) => person?.login)).toEqual(logins)
})

test.each([
  ["LINEAR_API_KEY", "nenhum", true],
  ["TAIGA_PASSWORD", "linear", true],
  ["OP_SESSION_acme", "nenhum", true],
  ["GH_TOKEN", "github", true],
  ["GH_TOKEN", "gitlab", false],
  ["GITLAB_TOKEN", "nenhum", false],
  ["NPM_TOKEN", "github", false],
] as const)("%s with the tracker %s is withheld from agents: %s", (variable, tracker, withheld) => {
  expect(isWithheldFromAgents(variable, tracker)).toBe(withheld)
})
