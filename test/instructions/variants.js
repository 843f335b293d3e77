// These rewrite a case, and it must still match its recording. LLVM treats operands that are the same in all lanes, and
// constants, quite differently from the rest: it selects scalar instructions for the first and folds the second.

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

/** The families in which the lanes of a warp work together, in blocks of one dimension. */
export const WARP_WIDE = ["matrix", "warp"];

const CONSTANT_ROW = Number(process.env.CASE_ROW ?? 0);
const ROW_OF_THREAD = /mad\.lo\.u32 %i, %i, \d+, %t;/;

const STORES_OF_FORM = /^(.*\[%out\+\d+\], %\w+;) \}$/gm;

const SHARED_VARIABLE = /\.shared (?:\.align \d+ )?\.b(\d+) (\w+)(?:\[(\d+)\])?;/g;
const SHARED_ALIGNMENT = 128;
/** A spilled build has 65,408 bytes of LDS, so most cases have rows on either side of its end. */
const FIRST_SPILLED_OFFSET = 65_280;

/** A case with dynamic shared memory of its own would notice the change. */
export const canSpill = ({ ptx, shared }) => !shared && ptx.match(SHARED_VARIABLE) !== null;

/** Its shared variables lie in more dynamic shared memory than the GPU has. */
function spilled(testCase, start = FIRST_SPILLED_OFFSET) {
  let ptx = testCase.ptx.replaceAll(SHARED_VARIABLE, "");
  let end = start;
  for (const [, bits, name, length = 1] of testCase.ptx.matchAll(SHARED_VARIABLE)) {
    ptx = ptx.replaceAll(new RegExp(`(?<![%.])\\b${name}\\b`, "g"), `large+${end}`);
    end += Math.ceil((length * bits) / 8 / SHARED_ALIGNMENT) * SHARED_ALIGNMENT;
  }
  ptx = ptx.replace(".address_size 64", `$&\n.extern .shared .align ${SHARED_ALIGNMENT} .b8 large[];`);
  return { ...testCase, ptx, shared: Math.max(end, 65_537) };
}

/** The families of one warp's products. */
export const OF_MATRICES = ["held-factors", "matrix", "matrix-order", "scaled-products", "shared-runs"];

/** With launch bounds of a whole wave, and branches in place of guards, as MFMA's large shapes need. */
function bounded(testCase) {
  const branch = (_, not, predicate, statement) => `{ @${not ? "" : "!"}${predicate} bra SKIP; ${statement} SKIP: }`;
  const ptx = testCase.ptx
    .replace(/(\.param \.u64 outputs\))( \.reqntid 32)?/, "$1 .maxntid 64")
    .replaceAll(/@(!?)(%p\d) (ret;|mma.*?;)/g, branch);
  return { ...testCase, ptx };
}

/** The other warp of the wave does the same with other rows of the input, in memory of its own. */
const besideDecoy = (decoy) => (testCase) => {
  const start = `.reg .pred decoy; .reg .b32 warp; .reg .b64 spare_at; shr.u32 warp, %t, 5; and.b32 %t, %t, 31;
    setp.eq.u32 decoy, warp, ${decoy}; mov.u32 %i, %t; @decoy xor.b32 %i, %i, 13;`;
  let ptx = bounded(testCase)
    .ptx.replace(".address_size 64", `$&\n.global .align 128 .b8 spare[${8 * 32 * testCase.slots.length}];`)
    .replace(ROW_OF_THREAD, start)
    .replaceAll("%ntid.x", 32)
    .replace("cvta.to.global.u64 %out, %out;", "$& mov.u64 spare_at, spare; @decoy mov.u64 %out, spare_at;");
  for (const [declaration, , name, bytes] of testCase.ptx.matchAll(SHARED_VARIABLE)) {
    const doubled = declaration.replace(`${name}[${bytes}]`, `${name}s[${2 * bytes}]`);
    const own = `.reg .b32 ${name}; mov.u32 ${name}, ${name}s; mad.lo.u32 ${name}, warp, ${bytes}, ${name};`;
    ptx = ptx.replace(declaration, `${doubled} ${own}`);
  }
  return { ...testCase, ptx, block: [64, 1, 1] };
};

export const VARIANTS = {
  spilled: (testCase) => spilled(testCase),
  /** Launch bounds leave room for a staging area of 1 KiB. The other warp's tiles come first, and then the case's own. */
  staged: (testCase) => spilled(besideDecoy(0)(testCase), FIRST_SPILLED_OFFSET - 3 * 1024),
  bounded,
  "lower-warp": besideDecoy(1),
  "upper-warp": besideDecoy(0),
  varying: (testCase) => testCase,

  /** Results are stored beyond a branch that no thread takes, since no value may depend on where it is used. */
  branched: (testCase) => {
    const branch = ".reg .pred unseen; setp.eq.u64 unseen, %out, 0; @unseen bra UNSEEN;";
    return { ...testCase, ptx: testCase.ptx.replaceAll(STORES_OF_FORM, `${branch} $1 UNSEEN: }`) };
  },

  /** A block for each thread. */
  uniform: (testCase) => ({
    ...testCase,
    ptx: testCase.ptx.replace(ROW_OF_THREAD, "").replaceAll(/ld\.global(?=\.b\d+ %\w+, \[%in)/g, "ld.global.nc"),
    block: [1, 1, 1],
    blocks: testCase.threads,
  }),

  /** After a warp that exits at once, so that in a wave of 64 each warp is in the other half. */
  shifted: (testCase) => {
    const [threads] = testCase.block;
    const ptx = testCase.ptx
      .replace("mov.u32 %i, %tid.x;", "$& setp.lt.u32 %p0, %i, 32; @%p0 exit; sub.u32 %i, %i, 32;")
      .replaceAll("%ntid.x", threads);
    return { ...testCase, ptx, block: [threads + 32, 1, 1] };
  },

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
