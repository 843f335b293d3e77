// Checks that the Linux binaries ask no more of a machine than the oldest glibc that we support.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import glob from "fast-glob";
import { ELF_MAGIC } from "../../support/elf.js";
import { GLIBC } from "../setup/sysroot.js";

/** The folders of a build that the package holds. */
const PACKED = "{bin,example,self-test,shim,simulator,trace}/*";
const OF_GLIBC = /^(?:ld-linux-x86-64|lib(?:c|dl|m|pthread|rt))\.so\.\d$/;

export function linuxBinaries(build: string): string[] {
  return glob
    .sync(PACKED, { cwd: build })
    .filter((file) => readFileSync(join(build, file)).subarray(0, 4).equals(ELF_MAGIC));
}

/** A line for each library, symbol version or search path that a binary needs and another machine may lack. */
export function unportableNeeds(build: string): string[] {
  const binaries = linuxBinaries(build);
  const ours = binaries.map((file) => basename(file));
  return binaries.flatMap((file) => {
    const options = { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } } as const;
    const text = execFileSync("readelf", ["--wide", "--dynamic", "--version-info", join(build, file)], options);
    const all = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);
    return [
      ...all(/\(NEEDED\).*\[(.*)\]/g).filter((library) => !OF_GLIBC.test(library) && !ours.includes(library)),
      ...all(/Name: (GLIBC_\S+) +Flags/g).filter(isTooNew),
      ...all(/\(R(?:UN)?PATH\).*\[(.*)\]/g),
    ].map((need) => `${file} needs ${need}`);
  });
}

/** So is a version with no number, such as GLIBC_PRIVATE or GLIBC_ABI_DT_RELR. */
function isTooNew(version: string): boolean {
  return version.localeCompare(`GLIBC_${GLIBC}`, "en", { numeric: true }) > 0;
}
