// The names of what we write in a store. Nothing else is ever removed, since a user may keep files there too.
import { isTemporary } from "./directory.js";
import { MANIFEST } from "./manifest.js";

/** In a module's directory of the user's cache, its PTX as a fatbin. */
export const SOURCE = "source.fatbin";
export const OWNER_PREFIX = "owner-";

export const isKey = (name: string): boolean => /^[0-9a-f]{64}$/.test(name);
export const isTarget = (name: string): boolean => /^gfx[0-9a-f]+$/.test(name);
export const isDataFile = (name: string): boolean => /^(device|managed)\.data$/.test(name);
export const isOwnerFile = (name: string): boolean => /^owner-[0-9a-f]{16}$/.test(name);
export const isPartFile = (name: string): boolean => /\.(index|hsaco)$/.test(name) || isTemporary(name);

export function isModuleFile(name: string): boolean {
  return name === MANIFEST || name === SOURCE || isDataFile(name) || isOwnerFile(name) || isTemporary(name);
}
