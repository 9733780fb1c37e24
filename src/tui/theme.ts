export type Rgb = readonly [red: number, green: number, blue: number]

/** Each as it is on a dark background, then on a light one. */
const inks = {
  text: [0xd9dee8, 0x24292f],
  muted: [0x8b94a7, 0x646d7a],
  red: [0xff7b86, 0xc4232f],
  green: [0x7fd88f, 0x17753a],
  yellow: [0xeccb6b, 0x876200],
  blue: [0x74b2ff, 0x0b62c9],
  purple: [0xc3a0ff, 0x7645d1],
  orange: [0xffa463, 0xb04c00],
  magenta: [0xf58ad8, 0xb12a8c],
  cyan: [0x62d6df, 0x08727f],
  slate: [0x9db4cf, 0x4a6280],
} as const

export type Ink = keyof typeof inks

/** The terminal's own background with some ink mixed in, so that it suits whatever theme is in use. */
export interface Tint {
  readonly ink: Ink
  readonly amount: number
}

export const tints = {
  stripe: { ink: "text", amount: 0.04 },
  bar: { ink: "text", amount: 0.07 },
  border: { ink: "text", amount: 0.24 },
  alert: { ink: "red", amount: 0.13 },
  selection: { ink: "blue", amount: 0.2 },
} as const satisfies Record<string, Tint>

export const wash = (ink: Ink): Tint => ({ ink, amount: 0.11 })

/** Red is left out: it means trouble. */
const tones: ReadonlyArray<Ink> = ["blue", "yellow", "magenta", "green", "orange", "cyan", "purple", "slate"]

export const toneInk = (tone: number | undefined): Ink =>
  (tone === undefined ? undefined : tones[tone % tones.length]) ?? "muted"

export interface Theme {
  /** `mono` keeps bold, inverse and links; `plain` is bare text. */
  readonly depth: "colour" | "mono" | "plain"
  readonly background: Rgb
}

export const darkTheme: Theme = { depth: "colour", background: [0x16, 0x19, 0x22] }
export const lightTheme: Theme = { depth: "colour", background: [0xfc, 0xfc, 0xfa] }

const isLight = (rgb: Rgb): boolean => 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] > 128

export const rgbOf = (theme: Theme, colour: Ink | Tint): Rgb => {
  if (typeof colour === "string") {
    const hex = inks[colour][isLight(theme.background) ? 1 : 0]
    return [hex >> 16, (hex >> 8) & 0xff, hex & 0xff]
  }
  const ink = rgbOf(theme, colour.ink)
  const mixed = (channel: 0 | 1 | 2): number =>
    Math.round(theme.background[channel] * (1 - colour.amount) + ink[channel] * colour.amount)
  return [mixed(0), mixed(1), mixed(2)]
}
