// A program of its own, since the builds that need the sysroot are synchronous.
import { installBundle } from "../../pipeline/fetch/install.js";
import { ToolchainError } from "../../support/toolchain.js";
import { say } from "./commands.js";
import { GLIBC, SYSROOT_BUNDLE, SYSROOT_PREFIX } from "./sysroot.js";

try {
  if (await installBundle(SYSROOT_BUNDLE, SYSROOT_PREFIX)) say(`fetched glibc ${GLIBC} into ${SYSROOT_PREFIX}`);
} catch (error) {
  if (!(error instanceof ToolchainError)) throw error;
  say(error.message);
  process.exitCode = 2;
}
