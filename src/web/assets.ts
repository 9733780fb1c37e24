export interface Asset {
  readonly type: string
  /** Of its content. */
  readonly hash: string
  readonly base64: string
}

/** By file name. The build puts them here, from src/web/static and src/web/client. */
declare const ORQ_WEB_ASSETS: Readonly<Record<string, Asset>> | undefined

export const assets: ReadonlyMap<string, Asset> = new Map(
  Object.entries(typeof ORQ_WEB_ASSETS === "undefined" ? {} : ORQ_WEB_ASSETS),
)

export const assetUrl = (name: string): string => `/estatico/${name}?v=${assets.get(name)?.hash ?? ""}`
