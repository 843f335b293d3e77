/** Pieces are joined while they are still in the processor's cache, and into strings small enough to die young. */
const PIECES_IN_A_CHUNK = 512;

/** Text that grows line by line, into which lines can be put later. Each line starts with its line feed. */
export class Lines {
  /** Of lines and bookmarks. */
  count = 0;
  private readonly chunks: string[] = [];
  private pieces: string[] = [];
  private length = 0;
  /** By bookmark. */
  private readonly offsets: number[] = [];
  /** Most texts are a line or two that go into another, and have nothing put into them. */
  private inserted: Map<number, string> | undefined;

  /** `start` begins with the line feed. */
  add(start: string, rest: string): void {
    this.count++;
    this.length += start.length + rest.length;
    if (this.pieces.push(start, rest) >= PIECES_IN_A_CHUNK) this.closeChunk();
  }

  bookmark(): number {
    this.count++;
    return this.offsets.push(this.length) - 1;
  }

  /** After anything else that was put there. */
  insert(bookmark: number, text: string): void {
    this.inserted ??= new Map();
    this.inserted.set(bookmark, (this.inserted.get(bookmark) ?? "") + text);
  }

  toString(): string {
    return (this.inserted || this.chunks.length > 0 ? this.parts() : this.pieces).join("");
  }

  /** The text in order, unjoined. */
  parts(): string[] {
    const { offsets, inserted } = this;
    const bookmarks = Int32Array.from(inserted?.keys() ?? []).sort();
    this.closeChunk();
    const parts: string[] = [];
    let next = 0;
    let start = 0;
    for (const chunk of this.chunks) {
      let text = "";
      let taken = 0;
      for (let bookmark; (bookmark = bookmarks[next]) !== undefined; next++) {
        const at = (offsets[bookmark] ?? 0) - start;
        if (at > chunk.length) break;
        text += chunk.slice(taken, at) + (inserted?.get(bookmark) ?? "");
        taken = at;
      }
      parts.push(text + chunk.slice(taken));
      start += chunk.length;
    }
    return parts;
  }

  private closeChunk(): void {
    this.chunks.push(this.pieces.join(""));
    this.pieces = [];
  }
}
