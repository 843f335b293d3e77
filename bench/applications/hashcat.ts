import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Application, Results, Run } from "./application.js";

/** Made up for this job. */
const PASSWORDS = ["pin0451", "pin7306", "pin9982"];
const MASK = "pin?d?d?d?d";

const md5 = (text: string): string => createHash("md5").update(text).digest("hex");

function job(run: Run): Results {
  const hashes = PASSWORDS.map(md5);
  const found = run.device === "gpu" ? withHashcat(run, hashes) : withNode(hashes);
  return { passwords: [...Buffer.from(found.sort().join())] };
}

function withNode(hashes: readonly string[]): string[] {
  const candidates = Array.from({ length: 10_000 }, (_, index) => `pin${String(index).padStart(4, "0")}`);
  return candidates.filter((candidate) => hashes.includes(md5(candidate)));
}

function withHashcat({ prefix, work, launch }: Run, hashes: readonly string[]): string[] {
  // Outside /usr/bin, it reads its data beside itself and caches its kernels there.
  const data = join(prefix, "usr/share/hashcat");
  for (const name of readdirSync(data)) symlinkSync(join(data, name), join(work, name));
  copyFileSync(join(prefix, "usr/bin/hashcat"), join(work, "hashcat"));
  // It opens NVRTC by a name that only the package for developers has.
  symlinkSync(join(prefix, "lib/libnvrtc.so.12"), join(work, "libnvrtc.so"));
  writeFileSync(join(work, "hashes"), hashes.join("\n"));

  const attack = ["--hash-type=0", "--attack-mode=3", "hashes", MASK];
  // Its own tuning would size the work for a real GPU.
  const size = ["--force", "--kernel-accel=1", "--kernel-loops=8", "--kernel-threads=64"];
  const output = ["--quiet", "--potfile-disable", "--outfile-format=2", "--backend-ignore-opencl"];
  const LD_LIBRARY_PATH = [work, join(prefix, "lib"), join(prefix, "usr/lib/x86_64-linux-gnu")].join(delimiter);
  const found = launch([join(work, "hashcat"), ...attack, ...size, ...output], { LD_LIBRARY_PATH });
  return found.toString().split("\n").filter(Boolean);
}

export const HASHCAT: Application = {
  name: "hashcat",
  title: "hashcat 6.2.6",
  packages: {
    debian: ["hashcat=6.2.6*", "hashcat-data=6.2.6*", "libminizip1", "libxxhash0"],
    conda: ["cuda-nvrtc=12.9.86"],
    isBare: true,
  },
  path: "usr",
  kernels: "cache",
  description:
    "Recovers 3 made-up passwords from their MD5 hashes, with a mask of 10,000 candidates. " +
    "On the CPU, Node tries the same candidates.",
  tolerance: 0,
  job,
};
