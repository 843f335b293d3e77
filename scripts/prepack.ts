// npm runs this before it packs: the package must hold Linux binaries that run on other people's machines.
import { join } from "node:path";
import { buildNative } from "./native/linux.js";
import { unportableNeeds } from "./native/portability.js";
import { ROOT, say, SetupError, setUp } from "./setup/commands.js";
import { GLIBC, HAS_SYSROOT } from "./setup/sysroot.js";
import { installTools, TO_RUN } from "./setup/tools.js";

await setUp(() => {
  if (!HAS_SYSROOT) {
    say("WARNING: the package will run programs only on machines like this one");
    return;
  }
  const out = join(ROOT, "build");
  installTools(TO_RUN);
  buildNative({ out });
  const needs = unportableNeeds(out);
  if (needs.length > 0)
    throw new SetupError([`the package would need more than glibc ${GLIBC}:`, ...needs].join("\n  "));
});
