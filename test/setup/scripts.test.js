// The build, start and test scripts, on a miniature project with our scripts and node_modules.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readJson, ROOT } from "../../scripts/setup/commands.js";
import { runTests } from "../../scripts/test-runner.js";
import { scratchTree } from "../support/scratch.js";

function miniatureProject() {
  const { scripts, bin } = readJson("package.json");
  const compilerOptions = { module: "nodenext", lib: ["es5"], types: [], declaration: true, skipLibCheck: true };
  const root = scratchTree({
    "package.json": JSON.stringify({ type: "module", scripts, bin }),
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...compilerOptions, rootDir: ".", outDir: "dist" },
      include: ["cli"],
    }),
    "package-lock.json": '{ "packages": {} }',
    "cli/zluda_precompile.ts": `
      declare const process: any;
      process.stdout.write(JSON.stringify([process.cwd(), process.argv.slice(2)]));
      process.exitCode = 1;`,
    "cli/extra.ts": "export const extra = 1;",
  });
  cpSync(join(ROOT, "scripts"), join(root, "scripts"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  return root;
}

test("npm start builds what changed, and runs where the user is", () => {
  const [root, cwd] = [miniatureProject(), scratchTree()];
  const start = () =>
    spawnSync("npm", ["--prefix", root, "--silent", "start", "--", "a b*", "--list"], { cwd, encoding: "utf8" });

  const first = start();
  assert.equal([first.status, first.stdout], [1, JSON.stringify([cwd, ["a b*", "--list"]])]);
  assert.match(first.stderr, "compiling TypeScript");
  assert.ok(existsSync(join(root, "dist/cli/extra.js")));
  assert.is(start().stderr, "");

  rmSync(join(root, "cli/extra.ts"));
  writeFileSync(join(root, "cli/wrong.ts"), "export const wrong: string = 1;");
  const broken = start();
  assert.equal([broken.status, broken.stdout], [2, ""]);
  assert.match(broken.stderr, "wrong.ts");
  assert.not.ok(existsSync(join(root, "dist/cli/extra.js")));
});

test("the runner counts tests, and fails a file that crashes, stops early or tests nothing", async () => {
  const file = (body) => `import { test } from "uvu"; ${body}; test.run();`;
  const files = {
    "mixed.mjs": file('test("a", () => {}); test("b", () => { throw Error("why"); }); test.skip("c", () => {})'),
    "crashes.mjs": file("throw Error()"),
    "stops.mjs": file('test("a", () => new Promise(() => {}))'),
    "empty.mjs": file(""),
  };
  const root = scratchTree(files);
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  const lines = [];
  const paths = Object.keys(files).map((name) => join(root, name));
  assert.equal(await runTests(paths, { log: (line) => lines.push(line) }), { passed: 1, failed: 4, skipped: 1 });
  assert.match(
    lines.find((line) => line.includes("mixed.mjs")),
    /^FAIL[^]*why/,
  );
});

test.run();
