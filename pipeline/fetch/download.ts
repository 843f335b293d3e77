// Downloads a pinned package from conda-forge, or from the user's mirror of it.
import fetch from "make-fetch-happen";
import { sha256 } from "../../support/sha256.js";
import { ToolchainError } from "../../support/toolchain.js";

export interface CondaPackage {
  /** Within the channel, as `linux-64/zstd-1.5.7-hb78ec9c_7.conda`. */
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
}

/** The server that holds the channel. conda's own variable names another. */
const CHANNEL_ALIAS = "https://conda.anaconda.org";
const IDLE_MS = 60_000;

/** The library follows redirects, and obeys `https_proxy` and `no_proxy`. */
export async function download(pinned: CondaPackage, signal?: AbortSignal): Promise<Buffer> {
  const url = addressOf(pinned);
  try {
    const options = { signal, timeout: IDLE_MS, retry: 1, compress: false };
    const response = await fetch(url.href, options);
    if (!response.ok) {
      response.body.resume();
      throw new Error(`the server answered ${response.status} ${response.statusText}`);
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > pinned.size) throw new Error(`it has more than the ${pinned.size} bytes expected`);
      chunks.push(chunk);
    }
    const bytes = Buffer.concat(chunks);
    if (sha256(bytes) !== pinned.sha256) throw new Error("its SHA-256 checksum is not the one expected");
    return bytes;
  } catch (error) {
    signal?.throwIfAborted();
    // A mirror's address may hold a password or a token, so only its host is shown.
    const cause = (error as Error).message
      .replace(/^request to \S+ failed, reason: /, "")
      .replace(/\S+:\/\/\S+/g, "it");
    throw new ToolchainError(
      `cannot download ${pinned.path} from ${url.host}: ${cause}\n` +
        "For a proxy, set https_proxy. For a mirror, set CONDA_CHANNEL_ALIAS to the address that holds conda-forge/.",
    );
  }
}

function addressOf({ path }: CondaPackage): URL {
  const address = `${(process.env.CONDA_CHANNEL_ALIAS || CHANNEL_ALIAS).replace(/\/+$/, "")}/conda-forge/${path}`;
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new ToolchainError("CONDA_CHANNEL_ALIAS is not an http or https address. Correct it or unset it.");
}
