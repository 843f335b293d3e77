import { execFileSync } from "node:child_process";
import { linkSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findFiles, scanFile } from "../../dist/scanner/index.js";
import { scratchTree } from "../support/scratch.js";

const tree = (...names) => scratchTree(Object.fromEntries(names.map((name) => [name, ""])));

function find(root, paths, options) {
  const { files, problems } = findFiles(
    paths.map((path) => join(root, path)),
    options,
  );
  assert.equal(problems, []);
  return files.map((file) => relative(root, file.path));
}

test("a directory is walked in order of name, hidden entries too, but no store", () => {
  const root = tree("b", "a/z", "a/.libs/y", "B", ".zluda/key/x", "a/.zluda/x");
  assert.equal(find(root, ["."]), ["B", "a/.libs/y", "a/z", "b"]);
  assert.equal(find(root, ["**/*"]), ["B", "a/.libs/y", "a/z", "b"]);
});

test("the root is the directory that was named, or a file's own", () => {
  const root = tree("app/lib/a", "other/b", "third/c.so");
  const { files } = findFiles(["app", "other/b", "*/*.so"].map((path) => join(root, path)));
  assert.equal(
    files.map((file) => relative(root, file.root)),
    ["app", "other", "third"],
  );
});

test("an excluded directory is left out", () => {
  const root = tree("a", "out/b");
  assert.equal(find(root, ["."], { exclude: [join(root, "out"), join(root, "absent")] }), ["a"]);
});

test("a path that exists is not a pattern", () => {
  const root = tree("lib[1].so", "lib1.so", "My Game (x64) [*]/a.dll", "My Game (x64) [*]/b.txt");
  assert.equal(find(root, ["lib[1].so"]), ["lib[1].so"]);
  assert.equal(find(root, ["lib[12].so"]), ["lib1.so"]);
  assert.equal(find(root, ["My Game (x64) [*]/*.dll"]), ["My Game (x64) [*]/a.dll"]);
});

test("a file counts once however it is reached, and hard links share an identity", () => {
  const root = tree("a", "copy");
  linkSync(join(root, "a"), join(root, "hard"));
  symlinkSync("a", join(root, "soft"));
  assert.equal(find(root, ["a", ".", "soft", "*"]), ["a", "copy", "hard"]);
  const [a, copy, hard] = findFiles([root]).files;
  assert.is(a.identity, hard.identity);
  assert.is.not(a.identity, copy.identity);
});

test("links are followed when named or asked for, and loops end", () => {
  const root = tree("app/lib.so.1", "elsewhere/x.so");
  const links = { "lib.so": "lib.so.1", out: "../elsewhere", up: ".", again: ".", self: "self", dangling: "nothing" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "app", name));
  assert.equal(find(root, ["app"]), ["app/lib.so.1"]);
  assert.equal(find(root, ["app/**/*.so*"]), ["app/lib.so.1"]);
  assert.equal(find(root, ["app/lib.so", "app/out"]), ["app/lib.so", "app/out/x.so"]);
  assert.equal(find(root, ["app"], { followLinks: true }), ["app/lib.so.1", "app/out/x.so"]);
  assert.equal(find(root, ["app/**/x.so"], { followLinks: true }), ["app/out/x.so"]);
});

test("a path that leads nowhere is reported, and the others go on", () => {
  const root = tree("a");
  const { files, problems } = findFiles([join(root, "absent"), join(root, "*.so"), "", join(root, "a")]);
  assert.is(files.length, 1);
  assert.equal(
    problems.map(({ code, message }) => `${code}: ${message}`),
    [
      "no-such-path: no such file or directory",
      "no-such-path: nothing matches this pattern",
      "no-such-path: no such file or directory",
    ],
  );
});

test("a pipe is passed over in a walk and refused by name, without waiting for a writer", () => {
  const root = tree("a");
  execFileSync("mkfifo", [join(root, "pipe")]);
  assert.equal(find(root, ["."]), ["a"]);
  assert.is(findFiles([join(root, "pipe")]).problems[0].message, "is not a regular file");
  assert.is(scanFile(join(root, "pipe")).problems[0].message, "is not a regular file");
});

test("a file that cannot be opened is a problem, not an exception", () => {
  const file = join(tree(), "gone");
  const [problem] = scanFile(file).problems;
  assert.equal([problem.code, problem.file], ["unreadable-file", file]);
  assert.is(problem.message, "cannot be read: no such file or directory");
});

test.run();
