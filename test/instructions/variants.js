// LLVM treats operands that are the same in all lanes, and constants, quite differently from the rest: it selects scalar
// instructions for the first and folds the second. These rewrite a case so, and it must still match its recording.

/** The families whose cases are all `forms` in which threads do not meet. */
export const ELEMENTWISE = [
  "approx",
  "bits",
  "combinations",
  "compare",
  "convert",
  "float",
  "half",
  "integer",
  "video",
];

const CONSTANT_ROW = Number(process.env.CASE_ROW ?? 0);
const ROW_OF_THREAD = /mad\.lo\.u32 %i, %i, \d+, %t;/;

export const VARIANTS = {
  varying: (testCase) => testCase,

  /** A block for each thread. */
  uniform: (testCase) => ({
    ...testCase,
    ptx: testCase.ptx.replace(ROW_OF_THREAD, "").replaceAll(/ld\.global(?=\.b\d+ %\w+, \[%in)/g, "ld.global.nc"),
    block: [1, 1, 1],
    blocks: testCase.threads,
  }),

  /** One thread, with the operands of one row in its text. */
  constant: (testCase) => {
    const width = testCase.input.length / testCase.threads;
    const input = testCase.input.slice(CONSTANT_ROW * width, (CONSTANT_ROW + 1) * width);
    const inPlace = (_, bits, register, offset) =>
      `mov.b${bits} ${register}, ${BigInt.asUintN(bits, input[offset / 8])};`;
    const ptx = testCase.ptx.replaceAll(/ld\.global\.b(16|32|64) (%\w+), \[%in\+(\d+)\];/g, inPlace);
    return { ...testCase, ptx, input, block: [1, 1, 1], blocks: 1, threads: 1, firstRow: CONSTANT_ROW };
  },
};
