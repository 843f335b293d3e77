// The bootstrap, on a miniature project with our node_modules; `npm start`; and the test runner.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { runTests } from "../../dist/scripts/test-runner.js";
import { ptx } from "../support/fatbins.js";
import { scratchTree } from "../support/scratch.js";

function miniatureProject() {
  const compilerOptions = { module: "nodenext", lib: ["es5"], types: [], declaration: true, skipLibCheck: true };
  const root = scratchTree({
    "package.json": JSON.stringify({ type: "module", bin: {} }),
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...compilerOptions, rootDir: ".", outDir: "dist" },
      include: ["scripts"],
    }),
    "package-lock.json": '{ "packages": {} }',
    "scripts/echo.ts": `
      declare const process: any;
      process.stdout.write(JSON.stringify([process.cwd(), process.argv.slice(2)]));
      process.exitCode = 1;`,
    "scripts/bundle.ts": `
      // @ts-expect-error The project has no types for Node.
      import { mkdirSync } from "node:fs";
      mkdirSync("dist/bundles", { recursive: true });`,
    "scripts/extra.ts": "export const extra = 1;",
  });
  cpSync(join(ROOT, "scripts/run.js"), join(root, "scripts/run.js"));
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  return root;
}

test("the bootstrap compiles what changed, and runs the script where the user is", () => {
  const [root, cwd] = [miniatureProject(), scratchTree()];
  const start = () =>
    spawnSync(process.execPath, [join(root, "scripts/run.js"), join(root, "scripts/echo.ts"), "a b*", "--list"], {
      cwd,
      encoding: "utf8",
    });

  const first = start();
  assert.equal([first.status, first.stdout], [1, JSON.stringify([cwd, ["a b*", "--list"]])]);
  assert.match(first.stderr, "compiling TypeScript");
  assert.ok(existsSync(join(root, "dist/scripts/extra.js")));
  assert.is(start().stderr, "");

  rmSync(join(root, "scripts/extra.ts"));
  writeFileSync(join(root, "scripts/wrong.ts"), "export const wrong: string = 1;");
  const broken = start();
  assert.equal([broken.status, broken.stdout], [2, ""]);
  assert.match(broken.stderr, "wrong.ts");
  assert.not.ok(existsSync(join(root, "dist/scripts/extra.js")));
});

test("npm start takes paths relative to where the user is", () => {
  const cwd = scratchTree({ "a b/kernel.ptx": ptx(["here"]) });
  const args = ["--prefix", ROOT, "--silent", "start", "--", "a b", "--list", "--json"];
  const { status, stdout, stderr } = spawnSync("npm", args, { cwd, encoding: "utf8" });
  assert.is(status, 0, stderr);
  assert.match(JSON.stringify(JSON.parse(stdout)), "a b/kernel.ptx");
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
