import { flag, type Parameter } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const configFlag: Parameter<string | undefined> = flag(
  "config",
  Value.path,
  "o config.toml do Herdr (padrão: $HERDR_CONFIG_PATH, ou o de ~/.config/herdr)",
)
