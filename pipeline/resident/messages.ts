// The framing of what the shim and the resident compiler say to each other. docs/shim.md, "The resident compiler".

export interface Message {
  /** An answer has the number of its request. */
  readonly id: number;
  readonly fields: readonly Buffer[];
}

/** The number, the count of fields, and the bytes that follow. */
const HEADER_BYTES = 16;
const SIZE_BYTES = 8;

export function encodeMessage(id: number, fields: readonly (string | Uint8Array)[]): Buffer {
  const pieces = fields.flatMap((field) => {
    const bytes = typeof field === "string" ? Buffer.from(field) : field;
    const size = Buffer.alloc(SIZE_BYTES);
    size.writeBigUInt64LE(BigInt(bytes.length));
    return [size, bytes, Buffer.of(0)];
  });
  const message = Buffer.concat([Buffer.alloc(HEADER_BYTES), ...pieces]);
  message.writeUInt32LE(id);
  message.writeUInt32LE(fields.length, 4);
  message.writeBigUInt64LE(BigInt(message.length - HEADER_BYTES), 8);
  return message;
}

/** Ends with the input. */
export async function* readMessages(input: AsyncIterable<Buffer>): AsyncGenerator<Message> {
  let chunks: Buffer[] = [];
  let length = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of input) {
    chunks.push(chunk);
    length += chunk.length;
    while (length >= needed) {
      const bytes = Buffer.concat(chunks);
      needed = HEADER_BYTES + Number(bytes.readBigUInt64LE(8));
      if (length < needed) break;
      yield decode(bytes.subarray(0, needed));
      chunks = [bytes.subarray(needed)];
      length -= needed;
      needed = HEADER_BYTES;
    }
  }
}

function decode(message: Buffer): Message {
  let end = HEADER_BYTES;
  const fields = Array.from({ length: message.readUInt32LE(4) }, () => {
    const start = end + SIZE_BYTES;
    end = start + Number(message.readBigUInt64LE(end)) + 1;
    return message.subarray(start, end - 1);
  });
  return { id: message.readUInt32LE(), fields };
}
