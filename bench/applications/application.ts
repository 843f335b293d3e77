// What describes an application of docs/applications.md.
import type { Command } from "../../scripts/setup/commands.js";

/** What a job computed, by name. */
export type Results = Readonly<Record<string, readonly number[]>>;

/** One run of a job. */
export interface Run {
  /** Where the application is installed. */
  readonly prefix: string;
  /** An empty directory, in which the programs start. */
  readonly work: string;
  readonly device: "gpu" | "cpu";
  /** Runs a program under the launcher, and gives its standard output. It throws if the program fails. */
  readonly launch: (command: Command, env?: NodeJS.ProcessEnv) => Buffer;
}

/** What to install into one prefix. The application is the first of the first list that is given. */
export interface Packages {
  /** Debian's, which are unpacked. Those of their dependencies that the machine lacks come too, unless `isBare`. */
  readonly debian?: readonly string[];
  /** PyPI's, without their dependencies. */
  readonly pypi?: readonly string[];
  /** conda-forge's, with their dependencies unless `isBare`. */
  readonly conda?: readonly string[];
  /** The lists name all that the job needs, which is far less than the packages ask for. */
  readonly isBare?: boolean;
}

export interface Application {
  /** For the command line. */
  readonly name: string;
  /** With its version. */
  readonly title: string;
  readonly packages: Packages;
  /** The PATH to precompile, relative to the prefix. */
  readonly path: string;
  /** Which kernels to precompile: all of them, those of a profile, or those that the cache holds from a first run. */
  readonly kernels: "all" | "profile" | "cache";
  /** What the job does, and what it is compared with. */
  readonly description: string;
  /** The largest difference that matches, as a fraction of a result's largest value. */
  readonly tolerance: number;
  readonly job: (run: Run) => Results;
}
