// One application's part of the user's cache.
import { existsSync } from "node:fs";
import { describeImage } from "../fatbin/index.js";
import { findFiles, scanFile } from "../scanner/index.js";
import { ownershipOf } from "../store/owners.js";
import type { Store } from "../store/store.js";
import { realPath } from "../support/file-names.js";
import { orProblem } from "./inventory.js";
import type { StoreOptions } from "./options.js";

export class CachedApplication {
  private readonly files: readonly string[];
  private readonly realPaths: readonly string[];

  constructor(
    private readonly cache: Store,
    paths: readonly string[],
    { followLinks }: StoreOptions,
  ) {
    this.files = findFiles(paths, { followLinks }).files.map(({ path }) => path);
    this.realPaths = [...paths.filter(existsSync), ...this.files].map(realPath);
  }

  /** The modules in its files now. Those that were compiled as it ran have no owner. */
  heldKeys(): Set<string> {
    const images = this.files.flatMap((file) => scanFile(file).images);
    const modules = images.flatMap((image) => orProblem([], () => describeImage(image).module) ?? []);
    return new Set(modules.flatMap(({ key, bodyKey = key }) => [key, bodyKey]));
  }

  shares(key: string): boolean {
    return ownershipOf(this.cache, key, this.realPaths).isShared;
  }

  /** Gives up its claim on a module, and says whether that may now be removed. */
  release(key: string, isHeld = false): boolean {
    const { own, isShared } = ownershipOf(this.cache, key, this.realPaths);
    this.cache.withDirectory([key], (module) => own.forEach((name) => module.remove(name)));
    return !isShared && (isHeld || own.length > 0);
  }
}
