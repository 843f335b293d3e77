// The headers and libraries of glibc 2.28, as RHEL 8 has them. What is built against them runs there and on all later.
import { join } from "node:path";
import type { Bundle } from "../../pipeline/fetch/install.js";
import { cacheDirectory } from "../../support/platform.js";

const FOLDER = "x86_64-conda-linux-gnu/sysroot";

export const HAS_SYSROOT = process.platform === "linux" && process.arch === "x64";
export const GLIBC = "2.28";
export const SYSROOT_PREFIX = join(cacheDirectory(), `glibc-${GLIBC}`);
export const SYSROOT = join(SYSROOT_PREFIX, FOLDER);

export const SYSROOT_BUNDLE: Bundle = {
  wanted: /\/sysroot\/(?:usr\/include\/.*|lib64\/.*|usr\/lib64\/(?:\w+\.o|lib[cm]\.so|\w+_nonshared\.a))$/,
  links: {
    [`${FOLDER}/usr/lib64/libdl.so`]: "../../lib64/libdl.so.2",
    [`${FOLDER}/usr/lib64/libpthread.so`]: "../../lib64/libpthread.so.0",
  },
  packages: [
    {
      path: "noarch/sysroot_linux-64-2.28-h4ee821c_9.conda",
      size: 24008591,
      sha256: "c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851",
    },
    {
      path: "noarch/kernel-headers_linux-64-4.18.0-he073ed8_9.conda",
      size: 1278712,
      sha256: "41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a",
    },
  ],
};
