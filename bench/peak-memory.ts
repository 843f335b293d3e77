// Loaded with --import: writes the main process's peak resident bytes to descriptor 3 as it ends.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

// Workers inherit --import, and their descriptor 3 is not ours.
if (isMainThread && !process.send) {
  process.on("exit", () => writeSync(3, `${process.resourceUsage().maxRSS * 1024}\n`));
}
