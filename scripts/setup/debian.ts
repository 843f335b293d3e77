// Debian's packages, for the sake of their files. They are unpacked, and not installed.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { privatePrefix } from "../../support/toolchain.js";
import { downloadOnce } from "./commands.js";

export function debianPackage(name: string): string {
  return downloadOnce(join(dirname(privatePrefix()), name), (target) => {
    mkdirSync(target, { recursive: true });
    execFileSync("apt-get", ["download", name], { cwd: target, stdio: "pipe" });
    const archive = join(target, ...readdirSync(target));
    execFileSync("dpkg-deb", ["--extract", archive, target]);
    rmSync(archive);
  });
}
