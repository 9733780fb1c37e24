import { formatCost, formatUsd, type Spending } from "../domain/motor/spending.ts"
import { type Line, muted } from "./text.ts"

/** A first turn that is still running has no cost yet, which is not the same as an unknown one. */
const hasCost = (spending: Spending | undefined): spending is Spending =>
  spending !== undefined && (spending.costUsd !== null || spending.turnsOfUnknownCost > 0)

export const costLine = (spending: Spending | undefined): Line =>
  hasCost(spending) ? [muted(formatCost(spending))] : []

/** For a column headed `US$`. */
export const costCell = (spending: Spending | undefined): Line => {
  if (!hasCost(spending)) return []
  const { costUsd, turnsOfUnknownCost } = spending
  if (costUsd === null) return [muted("?")]
  return [muted(formatUsd(costUsd).replace("US$ ", turnsOfUnknownCost > 0 ? "≥" : ""))]
}
