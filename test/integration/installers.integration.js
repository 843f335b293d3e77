import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { filesIn, machineWith, ptxFiles, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";
import { recipe, shell } from "./support.js";

const [first, second, third] = Object.values(ptxFiles(3));
const text = (path) => readFileSync(recipe(path), "utf8");
const withGpu = machineWith(120001);
/** No installation may fail on these. */
const HOPELESS = [machineWith(), { ...withGpu, ZLUDA_LLVM: "/absent" }];

const assertReady = (app) => assert.match(shell(["zluda_precompile", app, "--check", "-t", "gfx1201"]), "Every kernel");

function debianPackage(version, modules) {
  const tree = scratchTree({
    "DEBIAN/control": `Package: myapp\nVersion: ${version}\nArchitecture: all\nMaintainer: none\nDescription: test\n`,
    "DEBIAN/postinst": text("debian/postinst"),
    "DEBIAN/prerm": text("debian/prerm"),
    ...Object.fromEntries(modules.map((module, index) => [`opt/myapp/${index}.ptx`, module])),
  });
  for (const path of ["", "postinst", "prerm"]) chmodSync(join(tree, "DEBIAN", path), 0o755);
  shell(["dpkg-deb", "--root-owner-group", "--build", tree, `${tree}.deb`]);
  return `${tree}.deb`;
}

function dpkgIn(root, env) {
  const options = [
    `--root=${root}`,
    `--log=${root}/log`,
    "--force-script-chrootless",
    "--force-not-root",
    "--force-bad-path",
  ];
  return (...args) => shell(["dpkg", ...options, ...args], { env });
}

const debianRoot = () => scratchTree({ "var/lib/dpkg/status": "", "opt/other": "" });

test("dpkg precompiles on installing, keeps what an upgrade can use, and leaves nothing behind", () => {
  const root = debianRoot();
  const [dpkg, app] = [dpkgIn(root, withGpu), join(root, "opt/myapp")];
  assert.match(dpkg("--install", debianPackage("1", [first, second])), "2 compiled, 0 cached");
  assertReady(app);
  assert.match(dpkg("--install", debianPackage("2", [second, third])), "1 compiled, 1 cached");
  assert.equal(readdirSync(join(app, ".zluda")), [second, third].map(sha256).sort());
  dpkg("--remove", "myapp");
  assert.not.ok(existsSync(app));
});

test("dpkg succeeds with no GPU, no LLVM or no precompiler", () => {
  for (const env of [...HOPELESS, { ...withGpu, PATH: "/usr/sbin:/usr/bin:/sbin:/bin" }]) {
    const root = debianRoot();
    const dpkg = dpkgIn(root, env);
    dpkg("--install", debianPackage("1", [first]));
    assert.match(dpkg("--status", "myapp"), "Status: install ok installed");
    assert.equal(filesIn(root, ".hsaco"), []);
  }
});

test("npm precompiles a package as it installs it, and succeeds where it cannot", () => {
  const source = scratchTree({ "package.json": text("npm/package.json"), "native/kernel.ptx": first });
  shell(["npm", "pack"], { cwd: source });
  const install = (env) => {
    const cwd = scratchTree({ "package.json": "{}" });
    shell(["npm", "install", "--offline", "--no-audit", join(source, "myapp-1.0.0.tgz")], { cwd, env });
    return join(cwd, "node_modules/myapp/native");
  };
  assertReady(install(withGpu));
  for (const env of [HOPELESS[1], { ...withGpu, PATH: process.env.PATH }])
    assert.equal(filesIn(install(env), ".hsaco"), []);
});

test("micromamba precompiles a package as it links it, and removes the store with it", () => {
  const files = {
    "lib/myapp/kernel.ptx": first,
    "bin/.myapp-post-link.sh": text("conda/post-link.sh"),
    "bin/.myapp-pre-unlink.sh": text("conda/pre-unlink.sh"),
  };
  const index = { name: "myapp", version: "1", build: "0", build_number: 0, depends: [], subdir: "linux-64" };
  const tree = scratchTree({
    ...files,
    "info/index.json": JSON.stringify(index),
    "info/files": Object.keys(files).join("\n"),
  });
  const archive = join(scratchTree(), "myapp-1-0.tar.bz2");
  shell([tool("python3"), "-m", "tarfile", "--create", archive, "info", "bin", "lib"], { cwd: tree });

  const root = scratchTree();
  const micromamba = (verb, name, env, spec) =>
    shell([tool("micromamba"), verb, "--yes", "--no-rc", "--root-prefix", root, "--prefix", join(root, name), spec], {
      env: { ...env, HOME: root, CONDA_PKGS_DIRS: join(root, "pkgs"), CONDA_OFFLINE: "true" },
    });
  HOPELESS.forEach((env, index) => micromamba("create", `hopeless${index}`, env, archive));
  assert.equal(filesIn(root, ".hsaco"), []);
  micromamba("create", "env", withGpu, archive);
  assertReady(join(root, "env/lib/myapp"));
  micromamba("remove", "env", withGpu, "myapp");
  assert.not.ok(existsSync(join(root, "env/lib/myapp/.zluda")));
});

test.run();
