// Installs an application's packages into a prefix of its own, with no root.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchTree } from "../../scripts/scratch.js";
import { say, SetupError, succeeds } from "../../scripts/setup/commands.js";
import { createCondaPrefix } from "../../scripts/setup/tools.js";
import type { Application, Packages } from "./application.js";

/** Gives the prefix. Some prefixes stop working if they are moved, so a file marks one as whole, and says what it holds. */
export function install({ name, packages }: Application, directory: string): string {
  const prefix = join(directory, "applications", name);
  const [mark, wanted] = [join(prefix, "installed"), JSON.stringify(packages)];
  if (existsSync(mark) && readFileSync(mark, "utf8") === wanted) return prefix;
  rmSync(prefix, { recursive: true, force: true });
  const { conda, pypi, debian, isBare } = packages;
  // CUDA builds ask for an NVIDIA driver at least as new as they are.
  if (conda) createCondaPrefix(prefix, conda, { CONDA_OVERRIDE_CUDA: "13.2" }, isBare ? ["--no-deps"] : []);
  if (pypi) installFromPypi(prefix, pypi);
  if (debian) unpackFromDebian(prefix, isBare ? debian : [...debian, ...missingDependencies(debian)]);
  writeFileSync(mark, wanted);
  return prefix;
}

/** The registry and the package that the application itself comes from. */
export function originOf({ debian, pypi, conda = [] }: Packages): readonly [string, string] {
  const [registry, [spec = ""]] = debian ? ["Debian 12", debian] : pypi ? ["PyPI", pypi] : ["conda-forge", conda];
  return [registry, spec];
}

function installFromPypi(prefix: string, specs: readonly string[]): void {
  say(`installing ${specs.join(" ")} with pip`);
  const pip = [join(prefix, "bin/python"), "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps"];
  if (!succeeds([...pip, ...specs])) throw new SetupError(`cannot install ${specs.join(", ")}`);
}

function missingDependencies(specs: readonly string[]): string[] {
  const plan = apt(["install", "--simulate", "--no-install-recommends", ...specs]);
  // A package that is only upgraded has its present version in brackets after its name.
  const names = [...plan.matchAll(/^Inst (\S+) \(/gm)].map(([, name = ""]) => name);
  return names.filter((name) => !specs.some((spec) => spec.startsWith(`${name}=`)));
}

function unpackFromDebian(prefix: string, specs: readonly string[]): void {
  say(`unpacking ${specs.length} of Debian's packages`);
  const archives = scratchTree();
  apt(["download", ...specs], archives);
  mkdirSync(prefix, { recursive: true });
  for (const archive of readdirSync(archives)) execFileSync("dpkg-deb", ["--extract", join(archives, archive), prefix]);
}

function apt(args: readonly string[], cwd?: string): string {
  try {
    return execFileSync("apt-get", args, { cwd, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw new SetupError(`this needs Debian 12, after \`apt-get update\`: ${(error as Error).message}`);
  }
}
