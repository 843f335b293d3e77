// elfy ships no types. These cover what we use, and leave out the fields that it misreads.
declare module "elfy" {
  export interface Header {
    readonly class: "32" | "64";
    readonly phoff: number;
    readonly phentsize: number;
    readonly phnum: number;
    readonly shoff: number;
    readonly shentsize: number;
    readonly shnum: number;
    readonly shstrndx: number;
  }

  export interface Program {
    readonly type: string | undefined;
    readonly offset: number;
    readonly vaddr: number;
    readonly filesz: number;
  }

  export interface Section {
    /** An offset in the table of section names. */
    readonly name: number;
    readonly type: string | number;
    readonly flags: { readonly write?: true; readonly alloc?: true; readonly execinstr?: true };
    readonly addr: number;
    readonly off: number;
    readonly size: number;
    readonly link: number;
    readonly info: number;
  }

  export interface Parser {
    /** Also sets the byte order and word size for the other methods. */
    parseHeader(bytes: Buffer): Header;
    parseProgram(entry: Buffer, header: Header, file: Buffer): Program;
    parseSection(entry: Buffer, header: Header, file: Buffer): Section;
    readUInt16(bytes: Buffer, offset: number): number;
    readUInt32(bytes: Buffer, offset: number): number;
    readUInt64(bytes: Buffer, offset: number): number;
  }

  const elfy: { readonly Parser: new () => Parser };
  export default elfy;
}
