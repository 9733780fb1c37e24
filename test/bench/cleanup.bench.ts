import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { test } from "vitest"
import { rescueExpiry } from "../../src/controllers/cleanup/rescue-expiry.ts"
import { storyCleaner } from "../../src/controllers/cleanup/story-cleaner.ts"
import { waveCloser } from "../../src/controllers/cleanup/wave-closer.ts"
import { defaultPace } from "../../src/controllers/pace.ts"
import { runOnce } from "../../src/reconcile/attempt.ts"
import { Conditions } from "../../src/store/attention/conditions.ts"
import { contentsOf, withScript } from "../cleanup/world.ts"
import { writeFiles } from "../support/git.ts"
import { servicesFor } from "../support/in-process.ts"
import { withWave } from "../support/orq.ts"
import { interleaved, report } from "./measure.ts"

/** Stories at work: each has resources and an open MR. Every tool only notes that it was run. */
async function busyWave(size: number) {
  const refs = Array.from({ length: size }, (_, index) => index + 1)
  const orq = await withWave(refs.join(","))
  orq.sql(`INSERT INTO mr (projeto, ref, url, projeto_path, iid, iac, estado, adicionada_em)
    SELECT projeto, ref, 'https://github.com/loja/app/pull/' || ref, 'loja/app', ref, 0, 'aberta', atualizado_em FROM us`)
  for (const ref of refs) {
    const repos = [{ repo: join(orq.home, "app"), worktree: join(orq.home, `app.TG-${ref}`), branch: `TG-${ref}` }]
    writeFiles(orq.home, {
      [`work/loja/TG-${ref}/recursos.json`]: JSON.stringify({ versao: 1, projeto: "loja", ref, repos }),
    })
  }
  return ["git", "gh", "docker", "herdr"].reduce((each, tool) => withScript(each, tool, `: > "$0.$$.ran"`), orq)
}

const onePass = Effect.gen(function* () {
  for (const make of [storyCleaner, waveCloser, rescueExpiry])
    yield* runOnce(yield* make(defaultPace), yield* Conditions)
})

test("a daemon pass with nothing to clean", async () => {
  const [small, large] = [await busyWave(20), await busyWave(200)]
  const runtimes = [small, large].map(({ env }) => ManagedRuntime.make(servicesFor(env)))
  const [few, many] = runtimes.map((runtime) => () => runtime.runPromise(onePass))
  const millis = await interleaved({ few, many })
  await Promise.all(runtimes.map((runtime) => runtime.dispose()))

  const spawned = Object.keys(contentsOf(join(large.home, "scripts"))).filter((name) => name.endsWith(".ran"))
  report("cleanup: processes spawned by passes over 200 stories", spawned.length, "", 0)
  report("cleanup: a pass over 200 stories", millis.many, " ms")
  report("cleanup: 200 stories against 20", millis.many / millis.few, "×", 12)
})
