// Users run this to build without the handshake, so it is a command of its own. build-native.ts does the work.
import { fileURLToPath } from "node:url";

process.argv.splice(2, 0, fileURLToPath(new URL("build-native.ts", import.meta.url)));
await import("./run.js");
