// Holds imports to one direction, with no circles. Imports of types count too. `npm run lint` checks it.

/** Each may import only those before it. */
const FOLDERS = [
  "support/",
  "scanner/",
  "fatbin/",
  "ptx-frontend/",
  "amdgpu-backend/",
  "store/",
  "pipeline/",
  "cli/",
  "self-test/",
  "scripts/",
  "bench/",
];

/** The same within the backend. The last are its drivers: all the other files at its top. */
const BACKEND_LAYERS = [
  "(interface|targets)\\.ts$",
  "llvm/",
  "mir/",
  "analysis/",
  "passes/",
  "lowering/",
  "(?!(interface|targets)\\.ts$)[^/]+$",
].map((layer) => `amdgpu-backend/${layer}`);

const COMPILER = "^(ptx-frontend|amdgpu-backend)/";

const forbid = (name, from, to) => ({ name, severity: "error", from: { path: from }, to });

/** Forbids each of `layers` to import whatever else matches `scope`, unless that comes before it. */
function oneWay(name, layers, scope) {
  return layers.map((layer, index) => {
    const allowed = layers.slice(0, index + 1).map((each) => `^${each}`);
    return forbid(name, `^${layer}`, { path: scope, pathNot: allowed, dependencyTypes: ["local"] });
  });
}

export default {
  forbidden: [
    forbid("no-circles", "^", { circular: true }),
    ...oneWay("one-way-between-folders", FOLDERS, "^"),
    ...oneWay("one-way-within-the-backend", BACKEND_LAYERS, "^amdgpu-backend/"),
    forbid("the-compiler-reads-no-files", COMPILER, { path: "^(scanner|fatbin)/" }),
    forbid("the-store-takes-only-record-types", "^store/", { path: COMPILER, pathNot: "/interface\\.ts$" }),
    forbid("the-store-takes-only-record-types", "^store/", { path: COMPILER, dependencyTypesNot: ["type-only"] }),
    // No rule above sees an import that is not resolved.
    forbid("no-unresolved-imports", "^", { path: "^\\.", couldNotResolve: true }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "^(node_modules|dist|build|test)/" },
  },
};
