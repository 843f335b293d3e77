// npm packs no symbolic links, so this `preinstall` script puts back those such as libcuda.so, which `cc -l` and some
// calls of dlopen look for. Each leads to the newest release of its library.
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folders = ["shim", "trace"].map((name) => fileURLToPath(new URL(`../build/${name}`, import.meta.url)));
const newestFirst = (a, b) => b.localeCompare(a, "en", { numeric: true });

for (const folder of process.platform === "linux" ? folders.filter(existsSync) : []) {
  for (const soname of readdirSync(folder).sort(newestFirst)) {
    const link = join(folder, soname.replace(/\.\d+$/, ""));
    if (!existsSync(link)) symlinkSync(soname, link);
  }
}
