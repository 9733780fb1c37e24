import { join } from "node:path"

/** Expands the `~` that no shell did, as in a file or between quotes. */
export const withHome = (path: string, home: string | undefined): string =>
  home !== undefined && /^~(\/|$)/.test(path) ? join(home, path.slice(1)) : path
