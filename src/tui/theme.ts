export type Rgb = readonly [red: number, green: number, blue: number]

/** Each as it is on a dark background, then on a light one. */
const palette = {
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

export type Colour = keyof typeof palette

/** The terminal's own background with some colour mixed in, so that it suits whatever theme is in use. */
export interface Tint {
  readonly colour: Colour
  readonly amount: number
}

export const tints = {
  stripe: { colour: "text", amount: 0.04 },
  bar: { colour: "text", amount: 0.07 },
  border: { colour: "text", amount: 0.24 },
  alert: { colour: "red", amount: 0.13 },
  selection: { colour: "blue", amount: 0.2 },
} as const satisfies Record<string, Tint>

export const wash = (colour: Colour): Tint => ({ colour, amount: 0.11 })

/** Red is left out: it means trouble. */
const tones: ReadonlyArray<Colour> = ["blue", "yellow", "magenta", "green", "orange", "cyan", "purple", "slate"]

export const toneColour = (tone: number | undefined): Colour =>
  (tone === undefined ? undefined : tones[tone % tones.length]) ?? "muted"

export interface Theme {
  /** `colour` is 24-bit and `indexed` 256 colours; `mono` keeps bold, inverse and links; `plain` is bare text. */
  readonly depth: "colour" | "indexed" | "mono" | "plain"
  readonly background: Rgb
}

export const darkTheme: Theme = { depth: "colour", background: [0x16, 0x19, 0x22] }

export const hasColour = ({ depth }: Theme): boolean => depth === "colour" || depth === "indexed"

/** 24-bit colour is sent only to a terminal that says it takes it: others misread the codes. */
export const depthOf = (env: Readonly<Record<string, string | undefined>>, isTerminal: boolean): Theme["depth"] => {
  if (!isTerminal || env.TERM === "dumb") return "plain"
  if (env.NO_COLOR) return "mono"
  return /^(truecolor|24bit)$/i.test(env.COLORTERM ?? "") || env.TERM?.endsWith("-direct") ? "colour" : "indexed"
}

const isLight = (rgb: Rgb): boolean => 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] > 128

export const rgbOf = (theme: Theme, shade: Colour | Tint): Rgb => {
  if (typeof shade === "string") {
    const hex = palette[shade][isLight(theme.background) ? 1 : 0]
    return [hex >> 16, (hex >> 8) & 0xff, hex & 0xff]
  }
  const mixedIn = rgbOf(theme, shade.colour)
  const mixed = (channel: 0 | 1 | 2): number =>
    Math.round(theme.background[channel] * (1 - shade.amount) + mixedIn[channel] * shade.amount)
  return [mixed(0), mixed(1), mixed(2)]
}

const cubeLevels = [0, 95, 135, 175, 215, 255]

/** The nearest of the 256 colours: in the 6×6×6 cube, or among the 24 greys, where the faint tints land. */
export const paletteIndex = (rgb: Rgb): number => {
  const steps = rgb.map((channel) => (channel < 48 ? 0 : Math.max(1, Math.round((channel - 55) / 40))))
  const grey = Math.max(0, Math.min(23, Math.round(((rgb[0] + rgb[1] + rgb[2]) / 3 - 8) / 10)))
  const toCube = Math.hypot(...rgb.map((channel, index) => channel - (cubeLevels[steps[index] ?? 0] ?? 0)))
  const toGrey = Math.hypot(...rgb.map((channel) => channel - (8 + 10 * grey)))
  return toGrey < toCube ? 232 + grey : 16 + steps.reduce((index, step) => index * 6 + step)
}
