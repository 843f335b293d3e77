// Which GPUs a program sees, and in what order. The simulator gives the Nth GPU that it is told of the PCI bus N.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "../../dist/amdgpu-backend/targets.js";
import { build, IMITATION, KERNELS, NATIVE, output, precompiled, run, SHIM } from "./support.js";

const program = build("devices.c");
const directory = await precompiled({ "kernels.ptx": KERNELS }, { targets: ["gfx1100", "gfx1030"] });

// An integrated GPU, an unsupported card, a slower card and a faster one.
const MACHINE = { ...IMITATION, ZLUDA_SIMULATE: "gfx1036,gfx803,gfx906,gfx1100" };

function list(env) {
  const { stdout, messages } = run([program, "list"], { ...MACHINE, ...env });
  const [status, ...lines] = stdout.trim().split("\n");
  const devices = lines
    .map((line) => line.split(" "))
    .map(([bus, integrated, uuid]) => ({ bus: Number(bus), isIntegrated: integrated === "1", uuid }));
  return { status, devices, messages };
}

/** The devices' buses, or cuInit's error. */
function buses(env) {
  const { status, devices } = list(env);
  return status === "CUDA_SUCCESS" ? devices.map(({ bus }) => bus) : status.replace("CUDA_ERROR_", "");
}

const visible = (list, env) => buses({ CUDA_VISIBLE_DEVICES: list, ...env });

test("the fastest card is first, and an integrated or unsupported GPU is left out, on every release", () => {
  for (const ZLUDA_SIMULATE_HIP of ["6.0", "6.3", "7.2"]) assert.equal(buses({ ZLUDA_SIMULATE_HIP }), [4, 3]);
  assert.equal(list({}).messages, []);
});

test("an integrated GPU is used where there is no supported card", () => {
  const { devices } = list({ ZLUDA_SIMULATE: "gfx803,gfx1103", ZLUDA_SIMULATE_HIP: "6.1" });
  assert.equal(
    devices.map(({ bus, isIntegrated }) => [bus, isIntegrated]),
    [[2, true]],
  );
});

test("with no supported GPU, cuInit names those that there are, and the targets", () => {
  const { status, messages } = list({ ZLUDA_SIMULATE: "gfx902,gfx803" });
  const targets = TARGETS.map(({ name }) => name).join(", ");
  assert.is(status, "CUDA_ERROR_NO_DEVICE");
  assert.equal(messages, [
    `zluda: no GPU here is supported: HIP finds 0 (gfx803), 1 (gfx902), and the targets are ${targets}`,
  ]);
});

test("a HIP that is too old or too new is refused by name", () => {
  for (const ZLUDA_SIMULATE_HIP of ["5.7", "8.0"]) {
    const { status, messages } = list({ ZLUDA_SIMULATE_HIP });
    assert.equal([status, messages.length], ["CUDA_ERROR_NO_DEVICE", 1]);
    assert.match(
      messages[0],
      `is HIP ${ZLUDA_SIMULATE_HIP[0]}, which is not supported; install ROCm's hip-runtime-amd`,
    );
  }
});

test("follows CUDA_DEVICE_ORDER, and refuses what NVIDIA's driver does", () => {
  assert.equal(buses({ CUDA_DEVICE_ORDER: "FASTEST_FIRST" }), [4, 3]);
  assert.equal(buses({ CUDA_DEVICE_ORDER: "PCI_BUS_ID" }), [3, 4]);
  assert.equal(visible("0,2", { CUDA_DEVICE_ORDER: "PCI_BUS_ID" }), [3, 1]);
  for (const CUDA_DEVICE_ORDER of ["", "pci_bus_id"]) assert.is(buses({ CUDA_DEVICE_ORDER }), "INVALID_DEVICE");
  assert.match(list({ CUDA_DEVICE_ORDER: "junk" }).messages[0], 'CUDA_DEVICE_ORDER is "junk"; give FASTEST_FIRST');
});

test("CUDA_VISIBLE_DEVICES counts in CUDA's order, in which the integrated GPU is last", () => {
  assert.equal(visible("0"), [4]);
  assert.equal(visible("1,0"), [3, 4]);
  assert.equal(visible("2"), [1]);
  assert.is(output([program, "environment"], { ...MACHINE, CUDA_VISIBLE_DEVICES: "1" }), "1 kept\n");
});

// With one GPU, an H200 under driver 580 gave these answers.
test("CUDA_VISIBLE_DEVICES is read as by NVIDIA's driver", () => {
  const machine = { ZLUDA_SIMULATE: "gfx1100" };
  const digits = list(machine).devices[0].uuid;
  const uuid = `GPU-${digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")}`;
  const numbers = ["0,1", "0,-1", "0,1,0", "0,x,0", " 0", "0 ", "00", "+0", "0x0", "0;1", "0,", "0,,0"];
  const uuids = [uuid, uuid.slice(0, 5), uuid.toUpperCase(), `GPU-${digits}`, `${uuid}x`, `${uuid},0`, `0,${uuid}`];
  for (const text of [...numbers, ...uuids]) assert.equal(visible(text, machine), [1], text);
  const wrongUuids = ["GPU-", uuid.toLowerCase(), uuid.slice(4), `${uuid.slice(0, 12)}x`, ` ${uuid}`, "GPU-ffffffff"];
  for (const text of ["", "1", "-1", "1,0", ",0", "all", '"0"', ...wrongUuids])
    assert.is(visible(text, machine), "NO_DEVICE", text);
  for (const text of ["0,0", "0, 0", `${uuid},${uuid}`]) assert.is(visible(text, machine), "INVALID_DEVICE", text);
});

test("a list that hides every GPU is explained, unless it is meant to", () => {
  assert.match(list({ CUDA_VISIBLE_DEVICES: "3" }).messages[0], "they are 0 (gfx1100), 1 (gfx906), 2 (gfx1036)");
  for (const CUDA_VISIBLE_DEVICES of ["", "-1"]) assert.equal(list({ CUDA_VISIBLE_DEVICES }).messages, []);
});

test("GPUs with no serial number have different UUIDs, and a prefix must name one GPU", () => {
  const machine = { ZLUDA_SIMULATE: "gfx1010,gfx1010" };
  const [first, second] = list(machine).devices.map(({ uuid }) => `GPU-${uuid}`);
  assert.equal(visible(`${second},${first}`, machine), [2, 1]);
  assert.is(visible(first.slice(0, 6), machine), "NO_DEVICE");
});

test("HIP_VISIBLE_DEVICES counts in HIP's order, and overrides CUDA_VISIBLE_DEVICES", () => {
  assert.equal(buses({ HIP_VISIBLE_DEVICES: "0,1,2,3" }), [1, 3, 4]);
  assert.equal(visible("2", { HIP_VISIBLE_DEVICES: "2" }), [3]);
});

test("NVML's indices are the numbers of CUDA_VISIBLE_DEVICES, which hides no card from it", () => {
  const nvml = build("nvml_devices.c", { flags: [SHIM, join(NATIVE, "shim/libnvidia-ml.so.1")] });
  const lines = (env) =>
    output([nvml, "list"], { ...MACHINE, ...env })
      .trim()
      .split("\n");
  assert.equal(lines({}), ["4 0 used", "3 1 idle"]);
  assert.equal(lines({ CUDA_VISIBLE_DEVICES: "1" }), ["4 -1 idle", "3 0 used"]);
  assert.equal(lines({ CUDA_VISIBLE_DEVICES: "2,0" }), ["4 1 idle", "3 -1 idle", "1 0 used"]);
});

for (const [section, expected] of [
  ["memory", "3 3 3 3 prefers 0\n3 3 3 3 prefers 1\n"],
  ["virtual_memory", "3\n3\n"],
  ["peers", "5\n"],
]) {
  test(`each call reaches the GPU that it names: ${section}`, () => {
    const env = { ...MACHINE, ZLUDA_SIMULATE: "gfx1036,gfx803,gfx1030,gfx1100", CUDA_VISIBLE_DEVICES: "1,0" };
    assert.is(output([program, section, join(directory, "kernels.ptx")], env), expected);
  });
}

test("a fault that HIP 7 reports fails the wait and all later work, and the context can still be released", () => {
  const flags = ["-shared", "-fPIC", "-Wl,--no-as-needed", MACHINE.ZLUDA_HIP_LIB, `-Wl,-rpath,${NATIVE}/simulator`];
  const env = { ...MACHINE, ZLUDA_SIMULATE_HIP: "7.0", ZLUDA_HIP_LIB: build("faulting-hip.c", { flags }) };
  const lines = output([program, "fault", join(directory, "kernels.ptx")], env)
    .trim()
    .split("\n");
  assert.equal(lines, ["CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_SUCCESS"]);
});

test.run();
