// `--fetch-llvm`: puts conda-forge's LLVM in the user's data directory.
import { join } from "node:path";
import { CAN_FETCH_LLVM, LIBRARY_NAME, llvmAdvice, llvmPrefix, ToolchainError } from "../../support/toolchain.js";
import { type Bundle, type FetchOptions, installBundle } from "./install.js";

/** The library, and those that it loads beside the C library. They find each other, and need glibc 2.17. */
const LLVM: Bundle = {
  wanted: /^lib\/lib(?:LLVM|stdc\+\+|gcc_s|xml2|iconv|z|zstd)\.so\.[.\d]+$/,
  packages: [
    {
      path: "linux-64/libllvm22-22.1.0-hf7376ad_0.conda",
      size: 44236214,
      sha256: "2efe1d8060c6afeb2df037fc61c182fb84e10f49cdbd29ed672e112d4d4ce2d7",
    },
    {
      path: "linux-64/libstdcxx-16.2.0-h934c35e_7.conda",
      size: 6615436,
      sha256: "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745",
    },
    {
      path: "linux-64/libgcc-16.2.0-ha9f2e26_7.conda",
      size: 1058444,
      sha256: "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea",
    },
    {
      path: "linux-64/libiconv-1.18-h0cb94f2_3.conda",
      size: 789471,
      sha256: "f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6",
    },
    {
      path: "linux-64/libzlib-1.3.2-h25fd6f3_3.conda",
      size: 63713,
      sha256: "eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736",
    },
    {
      path: "linux-64/zstd-1.5.7-hb78ec9c_7.conda",
      size: 601301,
      sha256: "47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60",
    },
    // This build does without ICU, which is 14 MB more.
    {
      path: "linux-64/libxml2-16-2.15.4-hbdfff7e_1.conda",
      size: 566161,
      sha256: "642d5d650a5f877a13ca60b720ae88643a145a30fb7a1065fd96c370595a5e2c",
    },
  ],
};

/** `isFetched` is false if it was there already. */
export async function fetchLlvm(options: FetchOptions): Promise<{ path: string; isFetched: boolean }> {
  if (!CAN_FETCH_LLVM) throw new ToolchainError(`--fetch-llvm has LLVM only for Linux on x86-64. ${llvmAdvice()}`);
  const isFetched = await installBundle(LLVM, llvmPrefix(), options);
  return { path: join(llvmPrefix(), "lib", LIBRARY_NAME), isFetched };
}
