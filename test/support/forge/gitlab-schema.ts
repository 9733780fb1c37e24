import { buildSchema, type DocumentNode, Kind, type SelectionSetNode } from "graphql"

export const limits = { nodes: 100, complexity: 250, characters: 10_000 }

/** The part of GitLab's schema that describes a merge request's state. */
export const schema = buildSchema(`
  type Query { project(fullPath: ID!): Project }
  type Project { mergeRequests(iids: [String!], first: Int): MergeRequestConnection }
  type MergeRequestConnection { nodes: [MergeRequest] }
  type MergeRequest {
    iid: String!
    webUrl: String
    title: String!
    state: MergeRequestState!
    draft: Boolean!
    mergedAt: String
    diffHeadSha: String
    sourceBranch: String!
    sourceProjectId: Int
    targetBranch: String!
    targetProjectId: Int!
    detailedMergeStatus: DetailedMergeStatus
    conflicts: Boolean!
    approved: Boolean!
    approvedBy(first: Int): UserCoreConnection
    headPipeline: Pipeline
  }
  type UserCoreConnection { nodes: [UserCore] }
  type UserCore { username: String! }
  type Pipeline { status: PipelineStatusEnum! }
  enum MergeRequestState { opened closed locked merged }
  enum PipelineStatusEnum { PENDING RUNNING SUCCESS FAILED }
  enum DetailedMergeStatus {
    UNCHECKED NOT_OPEN DRAFT_STATUS CONFLICT MERGEABLE NOT_APPROVED
    CI_STILL_RUNNING CI_MUST_PASS DISCUSSIONS_NOT_RESOLVED
  }
`)

/** An estimate on the dear side: two points a field, with a fragment charged wherever it is spread. */
export const complexityOf = (document: DocumentNode) => {
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION)
  const cost = (set: SelectionSetNode | undefined): number =>
    (set?.selections ?? []).reduce((sum, selection) => {
      if (selection.kind !== Kind.FRAGMENT_SPREAD) return sum + 2 + cost(selection.selectionSet)
      return sum + cost(fragments.find(({ name }) => name.value === selection.name.value)?.selectionSet)
    }, 0)
  return cost(document.definitions.find((definition) => definition.kind === Kind.OPERATION_DEFINITION)?.selectionSet)
}
