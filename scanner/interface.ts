// What the scanner tells the later stages. All of it is plain data, so it can cross processes.

export interface InputFile {
  /** As the user would write it: the PATH argument, then the way down from there. */
  readonly path: string;
  /**
   * The directory that its store belongs in: the PATH if that is a directory, else the file's own. The shim looks above
   * a file's real path, so if a link leads out of that directory, it is where the link leads.
   */
  readonly root: string;
  /** Whether it is itself a PATH, or a pattern's match. */
  readonly isNamed: boolean;
  /** Equal for hard links to one file. */
  readonly identity: string;
}

export interface FindOptions {
  /** Follow the symbolic links that a walk or a pattern meets. One that is itself a PATH is always followed. */
  readonly followLinks?: boolean;
  /** Directories to stay out of, besides every `.zluda`. */
  readonly exclude?: readonly string[];
  /** Stop after looking at this many files and directories. */
  readonly limit?: number;
}

export interface FoundFiles {
  readonly files: readonly InputFile[];
  /** The links that were not followed, and that lead to something which was not reached in another way. */
  readonly outwardLinks: readonly string[];
  /** False if the limit was reached. */
  readonly isComplete: boolean;
  readonly problems: readonly InputProblem[];
}

export type FileKind = "elf" | "pe" | "coff" | "archive" | Image["kind"] | "other";

/** Where one piece of device code lies. */
export interface Image {
  readonly kind: "fatbin" | "ptx" | "gzipped-ptx" | "zstd-ptx";
  readonly file: string;
  /** The archive member that holds it. Text from the file: never use it as a path. */
  readonly member?: string;
  /** From 1, in the order of the whole file. Damaged images keep their numbers. */
  readonly index: number;
  /** From the start of the file, in an archive too. */
  readonly offset: number;
  readonly size: number;
  /** A PTX string for which the program may hand over more or fewer of the comments and blanks at its ends. */
  readonly hasUnsureBounds?: boolean;
  /** If a running program handed it over, the bytes that stand in for the file. */
  readonly bytes?: Buffer;
}

/** Relocatable fatbins, or GCC's PTX strings, that make one program. */
export interface DeviceLink {
  readonly inputs: readonly Image[];
  /** False in an object or archive that has not been through the device linker, and so may lack inputs. */
  readonly isComplete: boolean;
}

export interface ScannedFile {
  /** `other` also if the file could not be read. */
  readonly kind: FileKind;
  readonly images: readonly Image[];
  readonly links: readonly DeviceLink[];
  /** The CUDA libraries that it imports, spelt as in the file. */
  readonly imports: readonly string[];
  /** If there are any of those, the functions that it imports whose names are like CUDA's. */
  readonly importedFunctions: readonly string[];
  /** Whether it is or holds NVIDIA machine code outside any fatbin. */
  readonly hasCubin: boolean;
  /** Whether it calls NVRTC, to compile kernels as it runs. */
  readonly usesNvrtc: boolean;
  /** Whether it is a wheel, a tar file or the like, or has one appended. */
  readonly isPackage: boolean;
  /** The name that others import it by: an ELF's SONAME, or the name in a PE's export table. */
  readonly soname?: string;
  readonly problems: readonly InputProblem[];
}

export type InputProblemCode =
  /** A PATH that neither exists nor matches anything. */
  "no-such-path" | "unreadable-file" | "damaged-file" | "damaged-fatbin" | "unsupported-compression" | "limit-exceeded";

export interface InputProblem {
  readonly code: InputProblemCode;
  readonly file: string;
  readonly member?: string;
  /** The `index` of the image concerned. */
  readonly fatbin?: number;
  /** The cause. It quotes no text from the file. */
  readonly message: string;
  readonly remedy: string;
}
