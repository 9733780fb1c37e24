import axe from "axe-core"
import { type BrowserContextOptions, chromium, type Page } from "playwright-core"

export const launch = () =>
  chromium.launch({
    executablePath: process.env.ORQ_TEST_CHROMIUM_BIN ?? "/usr/bin/chromium",
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  })

export const phone: BrowserContextOptions = { viewport: { width: 390, height: 844 }, hasTouch: true }
export const desk: BrowserContextOptions = { viewport: { width: 1440, height: 900 } }

/** What axe-core finds serious or worse, and a page that scrolls sideways. */
export async function faultsOf(page: Page) {
  await page.evaluate(axe.source)
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"] })
    const faults = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`))
    return document.documentElement.scrollWidth > innerWidth ? [...faults, "it scrolls sideways"] : faults
  })
}

export const sees = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor()
