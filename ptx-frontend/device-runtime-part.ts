// CUDA's device runtime, as PTX that a link gets in place of libcudadevrt's. A launch or a copy only adds a record to a
// queue, which the shim runs once the grid has ended. docs/store-format.md, "The launch queue", gives the layouts.
import type { Module } from "./ast.js";

const COUNTERS = { queue: 0, used: 8, submitted: 16, handles: 20 };
const QUEUE = {
  ...{ records: 0, capacity: 8, children: 16, childCount: 24, wasFull: 28, device: 32, devices: 36, cache: 40 },
  ...{ lds: 44, ldsGranule: 48, attributeCount: 52, limits: 56, attributes: 112, order: 1024 },
};
const LIMIT_COUNT = 7;
const RECORD = { shape: 0, child: 24, shared: 28, isTail: 32, bytes: 64 };
const CHILD = { token: 0, paramBytes: 8, maxDynamic: 12, lds: 16, number: 20, attributes: 24, blocks: 64, bytes: 96 };
const MAX_THREADS = CHILD.attributes + 24;
/** In place of a child's number. */
const [COPY, FILL] = [-1, -2];
const [TAIL_LAUNCH, FIRE_AND_FORGET] = [3, 4];
const FIRST_HANDLE = 16;

/** Values of cudaError_t. */
const ERROR = { value: 1, memory: 2, configuration: 9, pitch: 12, direction: 21, full: 69, function: 98, device: 101 };

const REGISTERS = `.reg .pred p; .reg .b32 a, b, c, d, e, f; .reg .b64 counters, queue, record, child, w, x, y, z;`;

/** `params` is as "b64 stream, b32 flags", and a size in place of a type is that of a struct. */
function define(name: string, result: string, params: string, body: string): string {
  const declare = (param: string): string =>
    param.replace(/^(\d+) (\w+)/, ".param .align 4 .b8 $2[$1]").replace(/^b\d+ /, ".reg .$&");
  const formals = params === "" ? [] : params.split(", ").map(declare);
  return `.weak .func (.reg .${result} result) ${name}(${formals.join(", ")}) {
  ${REGISTERS}
  mov.${result} result, 0;
  ${body}
  ret;
}`;
}

/** Ends the function with an error if `p` holds. One that returns an address returns null. */
const failIf = (error: keyof typeof ERROR, isStatus = true): string =>
  `@p call (a), __zluda_swap_error, (${ERROR[error]}); ${isStatus ? `@p mov.b32 result, ${ERROR[error]};` : ""} @p ret;`;

const GET_QUEUE = `call (counters), __zluda_launches, (); ld.global.b64 queue, [counters + ${COUNTERS.queue}];`;
/** Passes on the error that a helper has noted, if it gave null. */
const failIfNull = (address: string): string =>
  `setp.eq.u64 p, ${address}, 0; @p call (result), __zluda_peek, (); @p ret;`;
const loadExtent = (name: string, [x, y, z]: string): string =>
  `ld.param.b32 ${x}, [${name}]; ld.param.b32 ${y}, [${name} + 4]; ld.param.b32 ${z}, [${name} + 8];`;
const SHAPE = `${loadExtent("grid", "abc")} ${loadExtent("block", "def")}`;

/** Width, height and depth, and for each end an address, a pitch and the rows of a slice. A fill's source is its value. */
const BOX = ["to", "toPitch", "toRows", "from", "fromPitch", "fromRows", "width", "height", "depth"];

const HELPERS = [
  define("__zluda_peek", "b32", "", `call (result), __zluda_swap_error, (0); call (a), __zluda_swap_error, (result);`),
  define(
    "__zluda_find_child",
    "b64",
    "b64 token",
    `${GET_QUEUE}
    ld.global.b32 b, [queue + ${QUEUE.childCount}];
    ld.global.b64 child, [queue + ${QUEUE.children}];
    sub.u64 child, child, ${CHILD.bytes};
  NEXT:
    setp.eq.u32 p, b, 0; ${failIf("function", false)}
    sub.u32 b, b, 1;
    add.u64 child, child, ${CHILD.bytes};
    ld.global.b64 x, [child + ${CHILD.token}];
    setp.ne.u64 p, x, token;
    @p bra NEXT;
    mov.b64 result, child;`,
  ),
  // Gives the place for the parameters, which follows the record.
  define(
    "__zluda_allocate",
    "b64",
    "b64 size",
    `${GET_QUEUE}
    min.u64 x, size, 0xffffffff;
    add.u64 x, x, ${2 * RECORD.bytes - 1};
    and.b64 x, x, ${-RECORD.bytes};
    atom.global.add.u64 y, [counters + ${COUNTERS.used}], x;
    add.u64 x, x, y;
    ld.global.b64 z, [queue + ${QUEUE.capacity}];
    setp.gt.u64 p, x, z;
    @p st.global.b32 [queue + ${QUEUE.wasFull}], 1; ${failIf("full", false)}
    add.u64 y, y, ${RECORD.bytes};
    ld.global.b64 x, [queue + ${QUEUE.records}];
    add.u64 result, x, y;`,
  ),
  // Checks a launch, and describes it in the record of `buffer`, or of a new one if that is null.
  define(
    "__zluda_describe",
    "b64",
    "b64 buffer, b64 token, b32 gx, b32 gy, b32 gz, b32 bx, b32 by, b32 bz, b32 shared",
    `call (child), __zluda_find_child, (token);
    setp.eq.u64 p, child, 0; @p ret;
    ld.global.b32 a, [child + ${CHILD.maxDynamic}];
    setp.gt.u32 p, shared, a;
    ${Object.entries({ gx: 2 ** 31 - 1, gy: 65535, gz: 65535, bx: 1024, by: 1024, bz: 64 })
      .map(([size, most]) => `sub.u32 a, ${size}, 1; setp.ge.or.u32 p, a, ${most}, p;`)
      .join("\n")}
    mul.lo.u32 a, bx, by;
    mul.lo.u32 a, a, bz;
    ld.global.b32 b, [child + ${MAX_THREADS}];
    setp.gt.or.u32 p, a, b, p; ${failIf("configuration", false)}
    mov.b64 result, buffer;
    ld.global.u32 x, [child + ${CHILD.paramBytes}];
    setp.eq.u64 p, result, 0; @p call (result), __zluda_allocate, (x);
    setp.eq.u64 p, result, 0; @p ret;
    ld.global.b32 a, [child + ${CHILD.number}];
    st.global.v4.b32 [result + ${RECORD.shape - RECORD.bytes}], {gx, gy, gz, bx};
    st.global.v4.b32 [result + ${RECORD.shape + 16 - RECORD.bytes}], {by, bz, a, shared};`,
  ),
  // The order of launches need not be that of their records.
  define(
    "__zluda_submit",
    "b32",
    "b64 buffer, b64 stream",
    `setp.eq.u64 p, buffer, 0; ${failIf("value")}
    ${GET_QUEUE}
    atom.global.add.u32 b, [counters + ${COUNTERS.submitted}], 1;
    mul.wide.u32 x, b, ${RECORD.bytes};
    ld.global.b64 y, [queue + ${QUEUE.capacity}];
    setp.ge.u64 p, x, y; ${failIf("full")}
    mad.wide.u32 x, b, 8, queue;
    st.global.b64 [x + ${QUEUE.order}], buffer;
    setp.eq.u64 p, stream, ${TAIL_LAUNCH};
    selp.b32 a, 1, 0, p;
    st.global.b32 [buffer + ${RECORD.isTail - RECORD.bytes}], a;`,
  ),
  define(
    "__zluda_transfer",
    "b32",
    `b32 kind, ${BOX.map((name) => `b64 ${name}`).join(", ")}, b64 stream`,
    `min.u64 x, width, height;
    min.u64 x, x, depth;
    setp.eq.u64 p, x, 0; @p ret;
    call (x), __zluda_allocate, (${8 * BOX.length}); ${failIfNull("x")}
    st.global.b32 [x + ${RECORD.child - RECORD.bytes}], kind;
    ${BOX.map((name, index) => `st.global.b64 [x + ${8 * index}], ${name};`).join(" ")}
    call (result), __zluda_submit, (x, stream);`,
  ),
];

const copy = (box: string, width: string, pitches: readonly string[]): string => `
  setp.ne.u32 p, direction, 3;
  setp.ne.and.u32 p, direction, 4, p; ${failIf("direction")}
  ${pitches.map((pitch) => `setp.gt.u64 p, ${width}, ${pitch}; ${failIf("pitch")}`).join("\n")}
  call (result), __zluda_transfer, (${COPY}, ${box}, stream);`;

const fill = (to: string, pitch: string, rows: string, width: string, rest: string): string => `
  setp.gt.u64 p, ${width}, ${pitch}; ${failIf("value")}
  cvt.u64.u32 child, value;
  call (result), __zluda_transfer, (${FILL}, ${to}, ${pitch}, ${rows}, child, 0, 0, ${width}, ${rest}, stream);`;

/** Reads the array, position and pitched pointer at `offset` of a cudaMemcpy3DParms. Device code has no arrays. */
const loadEnd = (name: string, offset: number): string => `
  ld.b64 x, [box + ${offset}];
  setp.ne.u64 p, x, 0; ${failIf("value")}
  ld.b64 x, [box + ${offset + 8}]; ld.b64 y, [box + ${offset + 16}]; ld.b64 z, [box + ${offset + 24}];
  ld.b64 ${name}, [box + ${offset + 32}];
  ld.b64 ${name}Pitch, [box + ${offset + 40}];
  ld.b64 ${name}Rows, [box + ${offset + 56}];
  mad.lo.u64 y, z, ${name}Rows, y;
  mad.lo.u64 x, y, ${name}Pitch, x;
  add.u64 ${name}, ${name}, x;`;

const NEW_HANDLE = `${GET_QUEUE}
  atom.global.add.u32 a, [counters + ${COUNTERS.handles}], 1;
  mad.wide.u32 x, a, 1, ${FIRST_HANDLE};
  st.b64 [out], x;`;

const ORDINARY_STREAM = `
  setp.eq.u64 p, stream, ${TAIL_LAUNCH};
  setp.eq.or.u64 p, stream, ${FIRE_AND_FORGET}, p; ${failIf("value")}`;

const fact = (offset: number): string => `${GET_QUEUE} ld.global.b32 a, [queue + ${offset}]; st.b32 [out], a;`;

const OCCUPANCY = `call (child), __zluda_find_child, (token); ${failIfNull("child")}
  setp.le.s32 p, threads, 0; ${failIf("value")}
  st.b32 [out], 0;
  ld.global.b32 a, [child + ${MAX_THREADS}];
  ld.global.u32 x, [child + ${CHILD.maxDynamic}];
  setp.gt.u32 p, threads, a;
  setp.gt.or.u64 p, shared, x, p; @p ret;
  sub.u32 a, threads, 1;
  shr.u32 a, a, 5;
  mad.wide.u32 x, a, 1, child;
  ld.global.u8 a, [x + ${CHILD.blocks}];
  ${GET_QUEUE}
  ld.global.b32 b, [child + ${CHILD.lds}];
  ld.global.b32 c, [queue + ${QUEUE.ldsGranule}];
  ld.global.b32 d, [queue + ${QUEUE.lds}];
  cvt.u32.u64 e, shared;
  add.u32 b, b, e;
  add.u32 b, b, c;
  sub.u32 b, b, 1;
  div.u32 b, b, c;
  mul.lo.u32 b, b, c;
  max.u32 b, b, 1;
  div.u32 d, d, b;
  max.u32 d, d, 1;
  min.u32 a, a, d;
  st.b32 [out], a;`;

type Definition = readonly [params: string, body: string, result?: string];

/** The shim runs a grid's records one after another, which is an order that every stream and event allows. */
const API: Readonly<Record<string, Definition>> = {
  GetLastError: ["", `call (result), __zluda_swap_error, (0);`],
  PeekAtLastError: ["", `call (result), __zluda_peek, ();`],

  GetParameterBuffer: ["b64 alignment, b64 size", `call (result), __zluda_allocate, (size);`, "b64"],
  GetParameterBufferV2: [
    "b64 token, 12 grid, 12 block, b32 shared",
    `${SHAPE} call (result), __zluda_describe, (0, token, a, b, c, d, e, f, shared);`,
    "b64",
  ],
  LaunchDevice: [
    "b64 token, b64 buffer, 12 grid, 12 block, b32 shared, b64 stream",
    `${SHAPE} call (x), __zluda_describe, (buffer, token, a, b, c, d, e, f, shared); ${failIfNull("x")}
    call (result), __zluda_submit, (x, stream);`,
  ],
  LaunchDeviceV2: ["b64 buffer, b64 stream", `call (result), __zluda_submit, (buffer, stream);`],

  StreamCreateWithFlags: ["b64 out, b32 flags", `setp.gt.u32 p, flags, 1; ${failIf("value")} ${NEW_HANDLE}`],
  StreamDestroy: ["b64 stream", ""],
  StreamWaitEvent: ["b64 stream, b64 event, b32 flags", ORDINARY_STREAM],
  // It must have cudaEventDisableTiming.
  EventCreateWithFlags: [
    "b64 out, b32 flags",
    `and.b32 a, flags, 2; setp.eq.u32 p, a, 0; ${failIf("value")} ${NEW_HANDLE}`,
  ],
  EventRecord: ["b64 event, b64 stream", ORDINARY_STREAM],
  EventRecordWithFlags: ["b64 event, b64 stream, b32 flags", ORDINARY_STREAM],
  EventDestroy: ["b64 event", ""],

  Malloc: [
    "b64 out, b64 size",
    `setp.eq.u64 p, size, 0; ${failIf("value")}
    call (x), malloc, (size);
    st.b64 [out], x;
    setp.eq.u64 p, x, 0; ${failIf("memory")}`,
  ],
  Free: ["b64 address", `call free, (address);`],
  MemcpyAsync: [
    "b64 to, b64 from, b64 size, b32 direction, b64 stream",
    copy("to, size, 1, from, size, 1, size, 1, 1", "size", []),
  ],
  Memcpy2DAsync: [
    "b64 to, b64 toPitch, b64 from, b64 fromPitch, b64 width, b64 height, b32 direction, b64 stream",
    copy("to, toPitch, height, from, fromPitch, height, width, height, 1", "width", ["toPitch", "fromPitch"]),
  ],
  Memcpy3DAsync: [
    "b64 box, b64 stream",
    `.reg .b64 ${BOX.join(", ")}; .reg .b32 direction;
    ${loadEnd("from", 0)} ${loadEnd("to", 64)}
    ld.b64 width, [box + 128]; ld.b64 height, [box + 136]; ld.b64 depth, [box + 144]; ld.b32 direction, [box + 152];
    ${copy(BOX.join(", "), "width", ["toPitch", "fromPitch"])}`,
  ],
  MemsetAsync: ["b64 to, b32 value, b64 size, b64 stream", fill("to", "size", "1", "size", "1, 1")],
  Memset2DAsync: [
    "b64 to, b64 pitch, b32 value, b64 width, b64 height, b64 stream",
    fill("to", "pitch", "height", "width", "height, 1"),
  ],
  Memset3DAsync: [
    "32 to, b32 value, 24 extent, b64 stream",
    `ld.param.b64 record, [to]; ld.param.b64 w, [to + 8]; ld.param.b64 queue, [to + 24];
    ld.param.b64 x, [extent]; ld.param.b64 y, [extent + 8]; ld.param.b64 z, [extent + 16];
    ${fill("record", "w", "queue", "x", "y, z")}`,
  ],

  GetDevice: ["b64 out", fact(QUEUE.device)],
  GetDeviceCount: ["b64 out", fact(QUEUE.devices)],
  DeviceGetCacheConfig: ["b64 out", fact(QUEUE.cache)],
  // cudaSharedMemBankSizeFourByte, as the host is told.
  DeviceGetSharedMemConfig: ["b64 out", `st.b32 [out], 1;`],
  DeviceGetAttribute: [
    "b64 out, b32 attribute, b32 device",
    `${GET_QUEUE}
    ld.global.b32 a, [queue + ${QUEUE.device}];
    setp.ne.u32 p, device, a; ${failIf("device")}
    ld.global.b32 a, [queue + ${QUEUE.attributeCount}];
    setp.ge.u32 p, attribute, a;
    setp.eq.or.u32 p, attribute, 0, p; ${failIf("value")}
    mad.wide.u32 x, attribute, 4, queue;
    ld.global.b32 a, [x + ${QUEUE.attributes}];
    st.b32 [out], a;`,
  ],
  DeviceGetLimit: [
    "b64 out, b32 limit",
    `setp.ge.u32 p, limit, ${LIMIT_COUNT}; ${failIf("value")}
    ${GET_QUEUE}
    mad.wide.u32 x, limit, 8, queue;
    ld.global.b64 x, [x + ${QUEUE.limits}];
    st.b64 [out], x;`,
  ],
  // NVIDIA's, too, fills in only the fields up to `binaryVersion`.
  FuncGetAttributes: [
    "b64 out, b64 token",
    `call (child), __zluda_find_child, (token); ${failIfNull("child")}
    ${[0, 8, 16, 24, 32].map((at) => `ld.global.b64 x, [child + ${CHILD.attributes + at}]; st.b64 [out + ${at}], x;`).join("\n")}`,
  ],
  OccupancyMaxActiveBlocksPerMultiprocessor: ["b64 out, b64 token, b32 threads, b64 shared", OCCUPANCY],
  OccupancyMaxActiveBlocksPerMultiprocessorWithFlags: [
    "b64 out, b64 token, b32 threads, b64 shared, b32 flags",
    OCCUPANCY,
  ],
};

/** CUDA 12 has a prefix of its own, and `_ptsz` is for per-thread default streams. */
const DEFINITIONS = new Map(
  Object.entries(API).flatMap(([name, definition]) => {
    const suffixes = definition[0].includes("b64 stream") ? ["", "_ptsz"] : [""];
    return ["__cudaCDP2", "cuda"].flatMap((prefix) => suffixes.map((suffix) => [prefix + name + suffix, definition]));
  }),
);

export function deviceRuntimePart(): Uint8Array {
  const functions = Array.from(DEFINITIONS, ([name, [params, body, result = "b32"]]) =>
    define(name, result, params, body),
  );
  return Buffer.from(`.version 7.0
.target sm_70
.address_size 64
.extern .func (.reg .b64 counters) __zluda_launches();
.extern .func (.reg .b32 before) __zluda_swap_error(.reg .b32 error);
.extern .func (.reg .b64 address) malloc(.reg .b64 size);
.extern .func free(.reg .b64 address);
${[...HELPERS, ...functions].join("\n")}
`);
}

export function isLibcudadevrt({ symbols }: Module): boolean {
  return symbols.has("cnpLaunchDevice") || symbols.has("__cuda_syscall_cnpv2LaunchDevice");
}

/** Whether a part of a link declares any of its functions. */
export function needsDeviceRuntime(part: Module): boolean {
  return !isLibcudadevrt(part) && [...DEFINITIONS.keys()].some((name) => part.symbols.get(name)?.linkage === "extern");
}

/** Whether a linked program has got it. */
export function hasDeviceRuntime({ symbols }: Module): boolean {
  return symbols.has("__zluda_submit");
}
