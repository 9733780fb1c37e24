/** What an agent spent. Null is unknown, which is not zero. */
export interface Usage {
  readonly costUsd: number | null
  /** Cached tokens included. */
  readonly inputTokens: number | null
  readonly outputTokens: number | null
}

export const unknownUsage: Usage = { costUsd: null, inputTokens: null, outputTokens: null }

type Count = number | null

const believed = (value: Count, isValid: (value: number) => boolean): Count =>
  value !== null && value >= 0 && isValid(value) ? value : null

/** A figure that cannot be true is unknown: a negative cost would add to a budget, and a turn's tokens are integers. */
export const reportedUsage = ({ costUsd, inputTokens, outputTokens }: Usage): Usage => ({
  costUsd: believed(costUsd, Number.isFinite),
  inputTokens: believed(inputTokens, Number.isSafeInteger),
  outputTokens: believed(outputTokens, Number.isSafeInteger),
})

const combine = (reported: Usage, previous: Usage, rule: (reported: Count, previous: Count) => Count): Usage => ({
  costUsd: rule(reported.costUsd, previous.costUsd),
  inputTokens: rule(reported.inputTokens, previous.inputTokens),
  outputTokens: rule(reported.outputTokens, previous.outputTokens),
})

/**
 * Both clients report the totals of the whole conversation. What a turn spent without reporting it falls to the next
 * turn that reports, so that a sum over turns counts everything once.
 */
export const usageOfTurn = (reported: Usage, previousTotals: Usage): Usage =>
  combine(reported, previousTotals, (total, before) => {
    if (total === null || before === null) return total
    // A total that went down was started again, or is the zero of a client that crashed.
    return total < before ? total || null : Number((total - before).toFixed(8))
  })

/** The totals that the conversation's next turn is measured from. */
export const totalsAfter = (reported: Usage, previousTotals: Usage): Usage =>
  combine(reported, previousTotals, (total, before) => total || (before ?? total))
