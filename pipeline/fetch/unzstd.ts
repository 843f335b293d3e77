// A program that decompresses standard input. fzstd cannot do this job: it garbles matches from over 32 MiB back.
import { buffer } from "node:stream/consumers";
import * as zstd from "@bokuweb/zstd-wasm";

/** For a frame that does not state its size. */
const LARGEST = 256 << 20;

await zstd.init();
process.stdout.write(zstd.decompress(await buffer(process.stdin), { defaultHeapSize: LARGEST }));
