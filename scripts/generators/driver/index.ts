import { cudaHeaders } from "../../setup/headers.js";
import { installTools, TO_CHECK } from "../../setup/tools.js";
import { type GeneratedFile, missingFunctionsFile } from "../generated-file.js";
import { readDriverApi } from "./declarations.js";
import { driverPage, implementedSymbols } from "./page.js";
import { driverTables } from "./tables.js";

export function generateDriver(): GeneratedFile[] {
  installTools(TO_CHECK);
  const api = readDriverApi(cudaHeaders());
  const implemented = implementedSymbols();
  // A per-thread form calls the legacy one.
  const missing = api.functions
    .filter(
      ({ symbol, perThreadSuffix }) =>
        !implemented.has(perThreadSuffix ? symbol.slice(0, -perThreadSuffix.length) : symbol),
    )
    .map(({ symbol }) => symbol);
  return [...driverTables(api), driverPage(api), missingFunctionsFile("driver", [["driver", missing]])];
}
