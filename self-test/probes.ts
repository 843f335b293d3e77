// The probes: programs that print what the driver does, in sections. Beside each program NAME lie NAME.ptx, which it
// loads, and NAME.txt, which it printed on NVIDIA's driver. The build takes them from test/shim/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Probe {
  readonly name: string;
  readonly command: readonly string[];
  readonly ptxFile: string;
  readonly recorded: readonly string[];
}

/** A recording's text by section. Each begins with a line such as `# contexts`. */
export function sectionsOf(recording: string): Map<string, string> {
  const sections = recording.matchAll(/^# (\w+)\n((?:(?!# \w+\n).*\n)*)/gm);
  return new Map(Array.from(sections, ([, name = "", text = ""]) => [name, text]));
}

/** Those whose names hold `only`. */
export function readProbes(folder: string, only: string): Probe[] {
  const programs = readdirSync(folder).flatMap((file) => /^(.+)\.txt$/.exec(file)?.[1] ?? []);
  const probes = programs.flatMap((program) => {
    const path = join(folder, program);
    return Array.from(sectionsOf(readFileSync(`${path}.txt`, "utf8")), ([section, text]) => ({
      name: `${program}: ${section}`,
      command: [path, section, `${path}.ptx`],
      ptxFile: `${path}.ptx`,
      recorded: text.split("\n").slice(0, -1),
    }));
  });
  return probes.filter(({ name }) => name.includes(only));
}

/** A probe prints its lines in a fixed order, so they are compared by position. */
export function differingLines(printed: readonly string[], recorded: readonly string[]): string[] {
  const differing = printed.flatMap((line, at) =>
    line === recorded[at] ? [] : [`got  ${line}`, `want ${recorded[at] ?? "no such line"}`],
  );
  const missing = recorded[printed.length];
  return missing === undefined ? differing : [...differing, `stopped before ${missing}`];
}
