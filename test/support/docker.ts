import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { vi } from "vitest"

const run = promisify(execFile)
const programs = { engine: "/usr/sbin/dockerd", client: "/usr/bin/docker", busybox: "/usr/bin/busybox" }

const composeBin = process.env.ORQ_TEST_COMPOSE_BIN

export const withoutCompose = composeBin === undefined && process.env.ORQ_TEST_REQUIRE_REAL !== "1"

/** Why the tests that need an engine cannot run here; undefined if they can, or are required to. */
export const withoutDocker =
  process.env.ORQ_TEST_REQUIRE_REAL === "1"
    ? undefined
    : (Object.values(programs).find((path) => !existsSync(path)) ?? (process.getuid?.() === 0 ? undefined : "root"))

/** A real engine on a socket of its own, in namespaces that keep its bridges and mounts off the host. */
export async function startDocker() {
  // Not under TMPDIR, which may be too long for a socket's path.
  const dir = mkdtempSync("/tmp/orq-docker-")
  const env = {
    DOCKER_HOST: `unix://${dir}/d.sock`,
    DOCKER_CONFIG: join(dir, "client"),
    ORQ_DOCKER_BIN: programs.client,
  }
  const PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
  writeFileSync(join(dir, "daemon.json"), JSON.stringify({ "deprecated-key-path": join(dir, "key.json") }))
  const engine = spawn(
    "unshare",
    [
      ...["--mount", "--net", "sh", "-c", `${programs.busybox} ip link set lo up && exec "$@"`, "sh", programs.engine],
      ...["--config-file", join(dir, "daemon.json"), "-H", env.DOCKER_HOST, "--pidfile", join(dir, "pid")],
      ...["--data-root", join(dir, "data"), "--exec-root", join(dir, "x"), "--storage-driver", "vfs", "--bridge=none"],
      ...["--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"],
    ],
    { env: { PATH }, stdio: ["ignore", "ignore", "pipe"] },
  )
  let log = ""
  engine.stderr.on("data", (chunk) => {
    log += chunk
  })
  const exited = once(engine, "exit")

  /** Words are split on spaces; put a word that has spaces in an array. */
  const docker = async (...words: Array<string | string[]>) => {
    const args = words.flatMap((word) => (Array.isArray(word) ? word : word.split(" ")))
    return (await run(programs.client, args, { env: { ...env, PATH } })).stdout.trim()
  }
  const lines = async (command: string) => (await docker(command)).split("\n").filter(Boolean).sort()

  await vi
    .waitFor(() => docker("ps"), { timeout: 60_000, interval: 100 })
    .catch((error) => {
      engine.kill()
      throw new Error(`The Docker engine did not start: ${log.slice(-2000)}`, { cause: error })
    })

  mkdirSync(join(dir, "fs/bin"), { recursive: true })
  copyFileSync(programs.busybox, join(dir, "fs/bin/busybox"))
  await run("tar", ["-C", join(dir, "fs"), "-cf", join(dir, "fs.tar"), "."])

  /** Gives the id of a new image whose containers sleep. */
  const image = (tag: string, ...labels: string[]) =>
    docker(
      "import",
      ["-m", tag, "-c", 'CMD ["/bin/busybox","sleep","300"]', ...labels.flatMap((label) => ["-c", `LABEL ${label}`])],
      [join(dir, "fs.tar"), tag],
    )
  await image("plain")

  /** Everything but the image `plain`, by name. */
  const inventory = async () => ({
    containers: await lines("ps -a --format {{.Names}}"),
    networks: await lines("network ls --filter type=custom --format {{.Name}}"),
    volumes: await lines("volume ls -q"),
    images: (await lines("image ls -a --format {{.Repository}}")).filter((name) => name !== "plain"),
  })

  async function empty() {
    const { containers, networks, volumes, images } = await inventory()
    if (containers.length > 0) await docker("rm -f -v", containers)
    if (networks.length > 0) await docker("network rm", networks)
    if (volumes.length > 0) await docker("volume rm -f", volumes)
    const tagged = images.filter((name) => name !== "<none>")
    if (tagged.length > 0) await docker("image rm -f", tagged)
  }

  /** Runs Compose on a project whose file is `definition`. */
  function compose(project: string, definition: object, words: string) {
    const file = join(dir, `${project}.json`)
    writeFileSync(file, JSON.stringify(definition))
    return run(composeBin ?? "docker-compose", ["-p", project, "-f", file, ...words.split(" ")], {
      env: { ...env, PATH },
    })
  }

  /** Builds an image from a Dockerfile's text. */
  function build(tag: string, dockerfile: string, ...options: string[]) {
    mkdirSync(join(dir, "context"), { recursive: true })
    writeFileSync(join(dir, "context/Dockerfile"), dockerfile)
    return docker("build -q -t", tag, ...options, [join(dir, "context")])
  }

  return {
    env,
    compose,
    build,
    docker,
    image,
    inventory,
    empty,
    async stop() {
      await empty().finally(() => engine.kill())
      await exited
      rmSync(dir, { recursive: true, force: true })
    },
  }
}

export type Engine = Awaited<ReturnType<typeof startDocker>>
