export interface Store {
  readonly get: (key: string) => string | null
  /** Null removes it. */
  readonly set: (key: string, value: string | null) => void
}

/** A browser may refuse storage, or run out of it. The page then remembers for as long as it is open. */
const storeIn = (storage: () => Storage): Store => {
  const unstored = new Map<string, string | null>()
  return {
    get: (key) => {
      try {
        return unstored.has(key) ? (unstored.get(key) ?? null) : storage().getItem(`orq:${key}`)
      } catch {
        return null
      }
    },
    set: (key, value) => {
      try {
        if (value === null) storage().removeItem(`orq:${key}`)
        else storage().setItem(`orq:${key}`, value)
        unstored.delete(key)
      } catch {
        unstored.set(key, value)
      }
    },
  }
}

/** Outlives the tab, which a phone closes whenever it likes. */
export const lasting = storeIn(() => localStorage)

export const thisTab = storeIn(() => sessionStorage)
