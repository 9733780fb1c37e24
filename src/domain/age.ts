// The web's script loads this file, so it imports nothing.

/** How long ago, in the largest unit that says something: `agora`, `há 12 min`, `há 3 h`, `há 2 d`. */
export const age = (since: string, now: number): string => {
  const minutes = Math.floor((now - Date.parse(since)) / 60e3)
  if (!(minutes >= 1)) return "agora"
  if (minutes < 60) return `há ${minutes} min`
  return minutes < 48 * 60 ? `há ${Math.floor(minutes / 60)} h` : `há ${Math.floor(minutes / (24 * 60))} d`
}
