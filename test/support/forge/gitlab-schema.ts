import { buildSchema, type DocumentNode, type FieldNode, Kind, type SelectionSetNode } from "graphql"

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
    mergeCommitSha: String
    updatedAt: String!
    userNotesCount: Int
    resolvedDiscussionsCount: Int
    reviewers(first: Int): ReviewerConnection
  }
  type ReviewerConnection { nodes: [Reviewer] }
  type Reviewer { mergeRequestInteraction: Interaction }
  type Interaction { reviewState: ReviewState }
  enum ReviewState { APPROVED REQUESTED_CHANGES }
  type UserCoreConnection { nodes: [UserCore] }
  type UserCore { username: String! }
  type Pipeline { id: ID!, status: PipelineStatusEnum!, finishedAt: String }
  enum MergeRequestState { opened closed locked merged }
  enum PipelineStatusEnum { PENDING RUNNING SUCCESS FAILED CANCELED }
  enum DetailedMergeStatus {
    UNCHECKED NOT_OPEN DRAFT_STATUS CONFLICT MERGEABLE NOT_APPROVED
    CI_STILL_RUNNING CI_MUST_PASS DISCUSSIONS_NOT_RESOLVED
  }
`)

/** A field costs 1, and more if it reads git or is otherwise slow. */
const dearFields = { mergedAt: 5, diffHeadSha: 2, detailedMergeStatus: 2, conflicts: 2, approved: 2 }

/** A connection that is filtered by `iids` costs 5% more for each node that it may give. */
const multiplierOf = ({ arguments: given = [] }: FieldNode) => {
  const argument = (name: string) => given.find((each) => each.name.value === name)?.value
  const first = argument("first")
  return argument("iids") ? 1 + 0.05 * (first?.kind === Kind.INT ? Number(first.value) : limits.nodes) : 1
}

export const complexityOf = (document: DocumentNode) => {
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION)
  const cost = (set: SelectionSetNode | undefined): number =>
    (set?.selections ?? []).reduce((sum, selection) => {
      if (selection.kind === Kind.INLINE_FRAGMENT) return sum + cost(selection.selectionSet)
      if (selection.kind === Kind.FIELD) {
        const own = dearFields[selection.name.value] ?? 1
        return sum + Math.floor((own + cost(selection.selectionSet)) * multiplierOf(selection))
      }
      return sum + cost(fragments.find(({ name }) => name.value === selection.name.value)?.selectionSet)
    }, 0)
  return cost(document.definitions.find((definition) => definition.kind === Kind.OPERATION_DEFINITION)?.selectionSet)
}
