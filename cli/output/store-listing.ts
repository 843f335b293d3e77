// What the store commands print.
import type {
  RemovalReport,
  StoreContents,
  StoredModule,
  StoredTarget,
  StoreReport,
} from "../../pipeline/maintenance.js";
import { counted, formatBytes } from "../../support/quantities.js";
import { groupsOf, someOf } from "./format.js";

export function storeListing({ stores }: StoreReport): string[] {
  return stores.flatMap(contents);
}

export function removalListing({ ok, removed }: RemovalReport): string[] {
  if (!ok) return ["Nothing was removed, since a file that could not be read may need it."];
  return removed.map(
    ({ store, modules, bytes }) => `Removed ${counted(modules, "module")} and ${formatBytes(bytes)} from ${store}`,
  );
}

function contents({ path, bytes, modules }: StoreContents): string[] {
  if (modules.length === 0) return [`${path}: empty or absent`];
  const byTarget = groupsOf(
    modules.flatMap(({ targets }) => targets),
    ({ target }) => target,
  );
  return [
    ...modules.toSorted((a, b) => b.bytes - a.bytes).map(moduleRow),
    `${path}: ${formatBytes(bytes)} in ${counted(modules.length, "module")}`,
    ...byTarget.map(targetRow),
  ];
}

function moduleRow({ key, bytes, condition, kernels }: StoredModule): string {
  const names = kernels.length > 0 ? someOf(kernels, 1) : "no kernels";
  return `${key.slice(0, 12)} ${formatBytes(bytes).padStart(10)}  ${condition.padEnd(7)}  ${names}`;
}

function targetRow(group: readonly [StoredTarget, ...StoredTarget[]]): string {
  const sum = (field: Exclude<keyof StoredTarget, "target">): number =>
    group.reduce((total, each) => total + each[field], 0);
  const faults = `${sum("failed")} failed, ${counted(sum("damagedParts"), "damaged part")}`;
  return `  ${group[0].target}: ${counted(sum("kernels"), "kernel")} (${sum("stale")} stale), ${faults}`;
}
