// node scripts/run.js bench/scheduling.ts PATH...
// Counts the kernels under each PATH that are scheduled, by cause. It needs no LLVM. docs/scheduling.md has the
// figures.
import { KernelCompiler } from "../amdgpu-backend/compile-kernel.js";
import { namedTarget } from "../pipeline/gpus.js";
import { takeInventory } from "../pipeline/inventory.js";
import { locatorOf } from "../pipeline/units.js";
import { parseTexts, readTexts } from "../pipeline/workers/read-module.js";
import { PtxError, type PtxFunction } from "../ptx-frontend/index.js";

interface Row {
  readonly label: string;
  /** How many of the kernel's statements are scheduled, and how many it has. */
  readonly extent: number;
  readonly size: number;
}

const TARGETS = ["gfx1100", "gfx942"].map(namedTarget);

/** A row for each target on which the kernel is scheduled or refused. */
function rowsOf(kernel: PtxFunction): Row[] {
  try {
    const compiler = new KernelCompiler(kernel);
    return TARGETS.flatMap((target) => {
      const { kernel: written, callees } = compiler.transform(target, "parse");
      const size = [written, ...callees].reduce((sum, { statements }) => sum + statements.length, 0);
      const { kernel: general, aligned = general } = compiler.transform(target, "thread-scheduling");
      const schedule = aligned.schedule ?? general.schedule;
      const label = `${target.name}${aligned.schedule ? "" : ", in blocks of odd widths"}`;
      return schedule ? { label: `${label}: ${schedule.causes.join(", ")}`, extent: schedule.extent, size } : [];
    });
  } catch (error) {
    if (error instanceof PtxError) return [{ label: error.diagnostic.code, extent: 0, size: 1 }];
    throw error;
  }
}

for (const path of process.argv.slice(2)) {
  const { units } = await takeInventory([path], {});
  const rows: Row[] = [];
  let kernels = 0;
  for (const unit of units) {
    const module = parseTexts(readTexts(locatorOf(unit)));
    kernels += module.kernels.length;
    rows.push(...module.kernels.flatMap(rowsOf));
  }
  console.log(`${path}: ${kernels} kernels`);
  for (const label of new Set(rows.map((row) => row.label).sort())) {
    const alike = rows.filter((row) => row.label === label);
    const total = (field: "extent" | "size"): number => alike.reduce((sum, row) => sum + row[field], 0);
    const share = Math.round((100 * total("extent")) / total("size"));
    console.log(`${String(alike.length).padStart(7)}  ${label} (${share}% of their statements)`);
  }
}
