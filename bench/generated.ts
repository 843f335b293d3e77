import { scratchFile } from "../scripts/scratch.js";

/**
 * A file of kernels with loads, arithmetic and branches, each step in new registers as a compiler would write it. No
 * two kernels are alike, here or under another `seed`.
 */
export function generatedModule(kernels: number, steps: number, seed = 0): string {
  const step = (_: unknown, at: number): string =>
    `ld.global.u32 %v${at}, [%data+${4 * at}]; mad.lo.u32 %sum, %sum, %v${at}, ${at + seed};
    setp.lt.u32 %p${at}, %sum, %v${at}; @%p${at} bra SKIP${at}; st.global.u32 [%data+${4 * at}], %sum; SKIP${at}:`;
  const kernel = (_: unknown, index: number): string => `.entry k${index}(.param .u64 data) {
    .reg .u64 %data; .reg .u32 %sum, %v<${steps}>; .reg .pred %p<${steps}>;
    ld.param.u64 %data, [data]; mov.u32 %sum, %tid.x; mad.wide.u32 %data, %sum, ${index + 1}, %data;
    ${Array.from({ length: steps }, step).join("\n")} }`;
  return scratchFile(
    `.version 8.0\n.target sm_86\n.address_size 64\n${Array.from({ length: kernels }, kernel).join("\n")}`,
  );
}
