import { readFileSync } from "node:fs";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { encodeModule } from "../../dist/store/manifest.js";
import { decodeIndex, encodeIndex } from "../../dist/store/part.js";
import { decodeRecords, encodeRecords } from "../../dist/store/records.js";
import { HEADER } from "../ptx-frontend/support.js";
import { filesIn, sha256 } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

const sealed = (body) => `${body}checksum sha256=${sha256(body)}\n`;

test("a manifest is written as the format describes", () => {
  const files = encodeModule("1.0+a", {
    ptxVersion: "8.7",
    ptxTarget: 86,
    segments: [
      { name: "device", size: 16, align: 8, data: Uint8Array.of(7) },
      { name: "managed", size: 4, align: 4, data: new Uint8Array() },
    ],
    variables: [{ name: "%v", kind: "const", segment: "device", offset: 8, size: 8 }],
    pointers: [{ segment: "device", offset: 8, to: "managed", addend: -4, from: 0, bytes: 8 }],
    kernels: [
      { name: "a", params: [], weight: 32, sharedBound: 0, isFaulty: true },
      { name: "b", params: [0, 8].map((offset) => ({ offset, size: 4 })), weight: 64, maxntid: [256, 1, 1] },
    ],
  });
  assert.equal([...files.keys()], ["device.data", "manifest"]);
  const expected = `format version=1 compiler=1.0+a
ptx version=8.7 target=86
segment name=device size=16 align=8 data=1 sha256=${sha256("\x07")}
segment name=managed size=4 align=4
variable name=%25v kind=const segment=device offset=8 size=8
pointer segment=device offset=8 to=managed addend=-4 from=0 bytes=8
kernel name=a params= weight=32 shared-bound=0 faulty=1
kernel name=b params=0:4,8:4 weight=64 maxntid=256,1,1
`;
  assert.is(files.get("manifest").toString(), sealed(expected));
});

test("any text stays one field of one record, and any damage is noticed", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.nat(), (noise, seed) => {
    const message = `${noise} %41\nfailure kernel=forged`;
    const bytes = encodeRecords("1", [["failure", { message }]]);
    assert.match(bytes.toString("latin1"), /^([ -~]+\n){3}$/);
    assert.equal(decodeRecords(bytes).all("failure"), [{ message }]);
    const at = seed % bytes.length;
    assert.is(decodeRecords(bytes.subarray(0, at)), undefined);
    bytes[at] ^= 1;
    assert.is(decodeRecords(bytes), undefined);
  });
  fc.assert(property, { seed: 1 });
});

test("unknown records and fields are skipped, and an unknown format is not read", () => {
  const decode = (body) => decodeRecords(Buffer.from(sealed(body)));
  assert.is(decode("format version=1 compiler=9 new=1\nnovelty a=b\n").compiler, "9");
  assert.is(decode("format version=3 compiler=9\n"), undefined);
});

test("an index is of format 2 just where a reader of format 1 would launch a kernel wrongly", () => {
  const versionWith = (fields) => {
    const kernel = {
      name: "k",
      vgprs: 1,
      sgprs: 1,
      lds: 0,
      scratch: 0,
      shared: 0,
      maxThreads: 64,
      dynamicStack: false,
    };
    const bytes = encodeIndex("9", { kernels: [kernel, { ...kernel, ...fields }], failures: [] });
    assert.is(decodeIndex(bytes).kernels.length, 2);
    return /^format version=(\d+) /.exec(bytes)[1];
  };
  assert.is(versionWith({ launchInfo: 8, alignedWidth: 32, hasFixedShared: true }), "1");
  const flags = [
    "assumesOneRow",
    "assumesAlignedRows",
    "assumesFullWaves",
    "hasHalfWaves",
    "isParent",
    "readsTextures",
  ];
  for (const fields of [{ windows: [0] }, { assumedThreads: 256 }, ...flags.map((flag) => ({ [flag]: true }))])
    assert.is(versionWith(fields), "2", JSON.stringify(fields));
});

test("a kernel that looks up a texture makes its index one of format 2", async () => {
  const versionOf = async (body) => {
    const app = scratchTree({ "m.ptx": `${HEADER} .entry k() { .reg .b64 image; .reg .f32 x; ${body} }` });
    await precompile([app], { targets: ["gfx1100"] });
    return readFileSync(filesIn(app, ".index")[0], "latin1").split(" ")[1];
  };
  assert.is(await versionOf("tex.2d.v4.f32.f32 {x, x, x, x}, [image, {x, x}];"), "version=2");
  assert.is(await versionOf("sust.b.1d.b32.trap [image, {0}], {x};"), "version=1");
});

test.run();
