// node test/windows/compare.js FOLDER: whether --list and --extract give the same under Wine as on Linux.
import { resolve } from "node:path";
import { assertSameInventory } from "./inventory.js";

console.log("The same on both:", await assertSameInventory(resolve(process.argv[2] ?? ".")));
