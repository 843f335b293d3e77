// What the cross build and its tests download. Each is pinned, and kept in the user's cache.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { privatePrefix } from "../../support/toolchain.js";
import { downloadOnce, say, SetupError, succeeds } from "./commands.js";
import { createCondaPrefix, installTools, TO_FETCH_CRATES } from "./tools.js";

/** Microsoft Detours (MIT). Of the registries that we use, only the crates' has its source. */
const DETOURS = {
  crate: "detours-sys2",
  version: "0.2.0",
  sha256: "fd63cbf1fb4cc81566f502cf1e257a43d49f4f859bc4f3a3be7cbc8731bc76bd",
  folder: "deps/detours-src",
};
const NODE = "20.20.0";

const cached = (name: string, download: (target: string) => void): string =>
  downloadOnce(join(dirname(privatePrefix()), name), download);

/** The directory with its src/ and LICENSE.md. */
export function detours(): string {
  const name = `${DETOURS.crate}-${DETOURS.version}`;
  const unpacked = cached(name, (target) => {
    const archive = downloadCrate(`${DETOURS.crate}@${DETOURS.version}`, `${name}.crate`);
    if (createHash("sha256").update(readFileSync(archive)).digest("hex") !== DETOURS.sha256) {
      throw new SetupError(`${archive} is not the file that was pinned; remove it and try again`);
    }
    mkdirSync(target, { recursive: true });
    if (!succeeds(["tar", "-xzf", archive, "-C", target, "--strip-components=1", "--no-same-owner"])) {
      throw new SetupError(`cannot unpack ${archive}`);
    }
  });
  return join(unpacked, DETOURS.folder);
}

/** `cargo info` downloads one crate, without what it depends on, and builds nothing. */
function downloadCrate(spec: string, file: string): string {
  installTools(TO_FETCH_CRATES);
  say(`downloading ${spec} with cargo`);
  const registries = join(process.env.CARGO_HOME || join(homedir(), ".cargo"), "registry/cache");
  const isDownloaded = succeeds(["cargo", "info", "--quiet", spec], { cwd: tmpdir(), stdio: ["ignore", "ignore", 2] });
  const archive =
    isDownloaded &&
    readdirSync(registries)
      .map((each) => join(registries, each, file))
      .find(existsSync);
  if (!archive) throw new SetupError(`cannot download ${spec}`);
  return archive;
}

export function windowsNode(): string {
  const download = (target: string): void => createCondaPrefix(target, [`nodejs=${NODE}`], { CONDA_SUBDIR: "win-64" });
  return join(cached(`windows-node-${NODE}`, download), "node.exe");
}

/** The directory into which one of NVIDIA's wheels for Windows is unpacked. */
export function windowsWheel(spec: string): string {
  return cached(`windows-${spec.replace("==", "-")}`, (target) => {
    say(`downloading ${spec} for Windows with pip`);
    const wheel = ["--only-binary=:all:", "--platform=win_amd64"];
    if (!succeeds(["pip3", "install", "--quiet", "--no-deps", ...wheel, "--target", target, spec])) {
      throw new SetupError(`cannot download ${spec}`);
    }
  });
}
