/** What `git check-ref-format --branch` refuses. A leading `-` is among it, so no name can become an option. */
const refused = [/^(?:HEAD|@)$/, /^[-./]/, /[./]$/, /\.\.|\/\.|\/\/|@\{/, /\.lock(?:\/|$)/]
  .map(({ source }) => source)
  .join("|")

export const branchNamePattern = new RegExp(String.raw`^(?!.*(?:${refused}))[^\x00-\x20\x7f~^:?*[\\]+$`)
