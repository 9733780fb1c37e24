// The entry of dist/web.cjs. It is a bundle of its own so that nothing reads it while the web is off.
export { listen } from "../../../system/web/http-server.ts"
export { centralApp } from "../../../web/central-app.ts"
export { makeLive } from "../../../web/live.ts"
export { publicApp } from "../../../web/public-app.ts"
