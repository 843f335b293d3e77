// The file that a user attaches to a bug report. It is written as the checks go, in case a GPU takes the machine down.
import { appendFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { UsageError } from "../support/errors.js";

/** Messages may name files. A folder's name can give a person's away, so only the files' own names are kept. */
export function withoutFolders(line: string): string {
  const homeless = homedir() === "/" ? line : line.replaceAll(homedir(), "/home");
  return homeless.replace(/(?<![\w%\]])(?:[A-Za-z]:)?[\\/](?:[^\s\\/][^\\/:;"']*[\\/])+/g, "");
}

export class Report {
  readonly path = resolve(`zluda-self-test-${new Date().toISOString().replace(/\.\d+|\D/g, "")}.txt`);
  passed = 0;
  failed = 0;

  constructor() {
    try {
      writeFileSync(this.path, "", { flag: "wx" });
    } catch (error) {
      throw new UsageError(`cannot write the report in this folder: ${(error as Error).message}`);
    }
  }

  /** The user sees all that is written. */
  say(line: string): void {
    const text = withoutFolders(line);
    console.log(text);
    appendFileSync(this.path, `${text}\n`);
  }

  add(name: string, differences: readonly string[]): void {
    if (differences.length === 0) {
      this.passed++;
      return;
    }
    this.failed++;
    this.say(`DIFFERS ${name}`);
    for (const line of differences) this.say(`  ${line}`);
  }
}
