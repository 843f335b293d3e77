// Unpacks a .conda file: a ZIP archive, whose pkg-*.tar.zst holds the files.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { extract } from "tar";
import { ByteRange } from "../../scanner/byte-range.js";
import { zipMembers } from "../../scanner/packages/zip.js";
import { hasAddressSpaceLimit } from "../../support/platform.js";
import { ToolchainError } from "../../support/toolchain.js";

const UNZSTD = fileURLToPath(new URL("unzstd.js", import.meta.url));

/** `tar` writes nothing outside the directory, whatever paths and links the archive has. */
export async function unpack(archive: Buffer, wanted: RegExp, directory: string): Promise<void> {
  const filter = (path: string): boolean => wanted.test(path);
  for await (const { name, size, content } of zipMembers(ByteRange.of(archive))) {
    if (!content || !/^pkg-.*\.tar\.zst$/.test(name)) continue;
    const tar = await decompress(await content.read(size));
    extract({ cwd: directory, sync: true, strict: true, preserveOwner: false, filter }).end(tar);
  }
}

/** In a process of its own, since only an option of Node's lets WebAssembly start under `ulimit -v`. */
async function decompress(frame: Uint8Array): Promise<Buffer> {
  const args = [...(hasAddressSpaceLimit() ? ["--disable-wasm-trap-handler"] : []), UNZSTD];
  const running = promisify(execFile)(process.execPath, args, { encoding: "buffer", maxBuffer: Infinity });
  running.child.stdin?.on("error", () => undefined).end(frame);
  try {
    return (await running).stdout;
  } catch (error) {
    throw new ToolchainError(`cannot decompress a package, which takes 1 GB of memory: ${(error as Error).message}`);
  }
}
