// A module as the shim hands it over: the fatbins of its link, one after another, or just one.
import { describeImage } from "../../fatbin/index.js";
import { ByteRange } from "../../scanner/byte-range.js";
import { frameFatbin } from "../../scanner/framing.js";
import type { ModuleFiles, WeightedKernel } from "../../store/manifest.js";
import { UsageError } from "../../support/errors.js";
import { locatorOf, Units } from "../units.js";
import type { ModuleLocator, PtxImage } from "../workers/protocol.js";

export interface Description {
  readonly files: ModuleFiles;
  /** By name. */
  readonly builds: ReadonlyMap<string, WeightedKernel>;
}

export interface HandedModule {
  readonly locator: ModuleLocator;
  readonly fatbins: Buffer;
  /** Set by the first request. */
  description?: Promise<Description>;
}

/** Throws `InputError`. The key is worked out again, since the results are stored under it. */
export function readHandedModule(key: string, fatbins: Buffer): HandedModule {
  const inputs: PtxImage[] = [];
  for (let offset = 0; offset < fatbins.length;) {
    const bytes = fatbins.subarray(offset, (offset += frameFatbin(ByteRange.of(fatbins).from(offset)).size));
    const image = { kind: "fatbin", file: "", index: inputs.length + 1, offset: 0, size: bytes.length, bytes } as const;
    inputs.push({ key: describeImage(image).module?.key ?? "", image });
  }
  const units = new Units();
  const [unit] = units.add(inputs, "") === key ? units.list() : [];
  if (!unit) throw new UsageError("the module does not have the key that the shim gave");
  return { locator: locatorOf(unit), fatbins };
}
