export { scratchFile, scratchTree } from "../../dist/scripts/scratch.js";
