// `npm run generate -- [--check] [--all] [GENERATOR...]`: rewrites the repository's generated files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Argument, Command } from "commander";
import { generateBuilds } from "./generators/builds-with-ptx.js";
import { generateDriver } from "./generators/driver/index.js";
import type { GeneratedFile } from "./generators/generated-file.js";
import { generateInstructions } from "./generators/instructions.js";
import { generateLibraries } from "./generators/libraries/index.js";
import { ROOT, setUp } from "./setup/commands.js";

interface Options {
  readonly check?: boolean;
  readonly all?: boolean;
}

const GENERATORS: Record<string, (options: Options) => GeneratedFile[] | Promise<GeneratedFile[]>> = {
  driver: generateDriver,
  libraries: ({ all = false }) => generateLibraries(all),
  instructions: generateInstructions,
  builds: generateBuilds,
};

function isCurrent({ path, text }: GeneratedFile): boolean {
  return existsSync(join(ROOT, path)) && readFileSync(join(ROOT, path), "utf8") === text;
}

function write({ path, text }: GeneratedFile): void {
  mkdirSync(dirname(join(ROOT, path)), { recursive: true });
  writeFileSync(join(ROOT, path), text);
  console.log(`wrote ${path}`);
}

function reportDrift({ path }: GeneratedFile, generator: string, { all }: Options): void {
  console.error(`${path} is out of date; run: npm run generate -- ${all ? "--all " : ""}${generator}`);
  process.exitCode = 1;
}

async function generate(names: readonly string[], options: Options): Promise<void> {
  for (const [name, generator] of Object.entries(GENERATORS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    for (const file of (await generator(options)).filter((each) => !isCurrent(each))) {
      if (options.check) reportDrift(file, name, options);
      else write(file);
    }
  }
}

await new Command("npm run generate --")
  .addArgument(
    new Argument("[generator...]", "what to generate; everything by default").choices(Object.keys(GENERATORS)),
  )
  .option("--check", "change nothing, and fail if a file is out of date")
  .option("--all", "also read the libraries' oldest releases from NVIDIA's packages, a download of 1.5 GB")
  .action((names: string[], options: Options) => setUp(() => generate(names, options)))
  .parseAsync();
