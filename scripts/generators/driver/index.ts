import { cudaHeaders } from "../../setup/headers.js";
import { installTools, TO_CHECK } from "../../setup/tools.js";
import type { GeneratedFile } from "../generated-file.js";
import { readDriverApi } from "./declarations.js";
import { driverPage } from "./page.js";
import { driverTables } from "./tables.js";

export function generateDriver(): GeneratedFile[] {
  installTools(TO_CHECK);
  const api = readDriverApi(cudaHeaders());
  return [...driverTables(api), driverPage(api)];
}
