/** What a tracker says about a story. */
export interface TrackedStory {
  readonly title: string
  readonly status: string
  readonly url: string
}
