export interface ScreenLine {
  readonly text: string
  /** The text without what is faint, which is how agents draw placeholders and suggestions. */
  readonly solid: string
}

export type Screen = ReadonlyArray<ScreenLine>

// biome-ignore lint/suspicious/noControlCharactersInRegex: a style starts with ESC
const style = /\x1b\[([\d;:]*)m/

/** The numbers after 38, 48 and 58 spell a colour, and a 2 among them does not mean faint. */
const colour = /(?<=^|;)[345]8;(?:5;\d+|2;\d+;\d+;\d+)/g

// biome-ignore lint/suspicious/noControlCharactersInRegex: a style starts with ESC
const cursorOnFaintText = /\x1b\[7m(.)((?:\x1b\[0m)?\x1b\[2m)/gu

const isFaintAfter = (faint: boolean, parameters: string): boolean =>
  parameters
    .replace(colour, "colour")
    .split(";")
    .reduce((now, code) => code === "2" || (now && !["", "0", "22"].includes(code)), faint)

/** Reads text with styles, as Herdr gives a pane's contents. */
export const parseScreen = (styled: string): Screen => {
  let faint = false
  return styled
    .replace(cursorOnFaintText, "$2$1")
    .split(/\r?\n/)
    .map((line) => {
      let [text, solid] = ["", ""]
      for (const [index, piece] of line.split(style).entries()) {
        if (index % 2 === 1) faint = isFaintAfter(faint, piece)
        else [text, solid] = [text + piece, faint ? solid : solid + piece]
      }
      return { text, solid }
    })
}
