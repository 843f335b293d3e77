// The programs that npm installs as `zluda` and `cuda_check`. They take their libraries from ZLUDA_NATIVE_DIR.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { bin } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

export const ZLUDA = join(ROOT, bin.zluda);
export const CUDA_CHECK = join(ROOT, bin.cuda_check);
