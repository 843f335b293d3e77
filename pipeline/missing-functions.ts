// Which of the functions that an application imports the shim only has a stub for.
import { MISSING as DRIVER } from "./generated/missing-driver-functions.js";
import { MISSING as LIBRARIES } from "./generated/missing-library-functions.js";
import { isDriver, replacementFor } from "./replaced.js";

/** Undefined for a library that the shim does not stand in for. */
export function missingFunctions(library: string, imported: ReadonlySet<string>): string[] | undefined {
  const missing = isDriver(library) ? DRIVER.driver : LIBRARIES[replacementFor(library)?.family ?? ""];
  return missing?.split("\n").filter((name) => imported.has(name));
}
