import { cleanupTopic } from "./commands/cleanup/index.ts"
import { daemonTopic } from "./commands/daemon/index.ts"
import { declareTopic } from "./commands/declare/index.ts"
import { installTopic } from "./commands/install/index.ts"
import { motorTopic } from "./commands/motor/index.ts"
import { programTopic } from "./commands/program/index.ts"
import { screenTopic } from "./commands/screen/index.ts"
import { wavesTopic } from "./commands/waves/index.ts"
import type { Topic } from "./kit/command.ts"

export const topics: ReadonlyArray<Topic> = [
  wavesTopic,
  declareTopic,
  daemonTopic,
  screenTopic,
  cleanupTopic,
  motorTopic,
  installTopic,
  programTopic,
]
