import { PtxError } from "../support/diagnostic.js";
import { withLineFeeds } from "../support/text.js";

/** A module's text, one character for each byte. Positions elsewhere are offsets into it. */
export class Source {
  readonly text: string;
  private lineStarts: number[] | undefined;

  constructor(
    /** As `readPtx` gives them: UTF-8, with no byte-order mark or NUL. */
    bytes: Uint8Array,
    /** Its index among the texts of a linked program, if it is one of those. */
    readonly part?: number,
  ) {
    this.text = withLineFeeds(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1"));
  }

  position(at: number): { line: number; column: number } {
    const starts = (this.lineStarts ??= this.findLineStarts());
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= at) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: at - (starts[low] ?? 0) + 1 };
  }

  error(at: number, code: string, message: string, remedy?: string): PtxError {
    const { part } = this;
    const position = { ...(part !== undefined && { part }), ...this.position(at) };
    return new PtxError({ code, message, ...(remedy !== undefined && { remedy }), ...position });
  }

  private findLineStarts(): number[] {
    const starts = [0];
    for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) starts.push(at + 1);
    return starts;
  }
}

/** Text from the module, short and printable enough for a message. */
export function quote(text: string): string {
  const short = text.length > 200 ? `${text.slice(0, 200)}...` : text;
  return `'${short.replace(/[^ -~]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)}'`;
}
