// NVML reads the amdgpu driver's files, and leaves CUDA unstarted.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { copyShim } from "../../dist/pipeline/copy-shim.js";
import { output, REAL_HIP, run } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { compileProgram, linkProgram, pathOf } from "./support.js";

const program = linkProgram(compileProgram("nvml_readings.c"), pathOf("nvml"));

const [NOT_SUPPORTED, UNKNOWN] = [-3, -999];
const GIB = 2 ** 30;
const FIRST_BUS = REAL_HIP ? 3 : 1;

/** `devices` has the files of each simulated GPU, in the order of their buses. */
function sysfs(...devices) {
  const files = devices.flatMap((device, index) =>
    Object.entries(device).map(([name, text]) => [
      `bus/pci/devices/0000:0${FIRST_BUS + index}:00.0/${name}`,
      `${text}\n`,
    ]),
  );
  return { ZLUDA_SYSFS: scratchTree(Object.fromEntries(files)) };
}

const inMonitor = (files) => Object.entries(files).map(([name, text]) => [`hwmon/hwmon7/${name}`, text]);
const gpu = (own, monitor) => ({ vendor: "0x1002", ...own, ...Object.fromEntries(inMonitor(monitor)) });

function read(env, section = "readings") {
  const parts = output([program, section], env).trim().split("\n\n");
  const hip = parts.pop();
  const readings = (part) => part.split("\n").map((line) => [line.split(" ")[0], Number(line.split(" ")[1])]);
  return { hip, gpus: parts.map((part) => Object.fromEntries(readings(part))) };
}

const assertHas = (readings, expected) => assert.equal(readings, { ...readings, ...expected });

const CARD = gpu(
  {
    device: "0x744c",
    gpu_busy_percent: 97,
    mem_busy_percent: 41,
    mem_info_vram_total: 24 * GIB,
    mem_info_vram_used: 5 * GIB,
    pp_dpm_sclk: "0: 500Mhz \n1: 2304Mhz *\n2: 2482Mhz ",
  },
  {
    ...{ temp1_input: 61000, temp1_crit: 100000, temp1_emergency: 105000, temp2_input: 83000, temp2_crit: 110000 },
    ...{ power1_average: 287000000, power1_cap: 303000000, power1_cap_min: 272000000, power1_cap_max: 350000000 },
    ...{ freq1_input: 2311000000, freq2_input: 1249000000, pwm1: 102, fan1_input: 1480 },
  },
);

test("a card's readings come in NVML's units", () => {
  assert.equal(read(sysfs(CARD)).gpus, [
    {
      ...{ temperature: 61, slowdown: 100, shutdown: 105, load: 97, memoryLoad: 41 },
      ...{ power: 287000, limit: 303000, highestLimit: 350000, clock: 2311, highestClock: 2482, memoryClock: 1249 },
      ...{ fans: 1, fan: 40, rpm: 1480, free: 19 * GIB, identifier: 0x744c1002 },
    },
  ]);
});

test("each GPU has its own files, and those that it lacks are made up for or not supported", () => {
  const accelerator = gpu(
    { pp_dpm_sclk: "S: 95Mhz *\n0: 500Mhz \n1: 2100Mhz " },
    { temp2_input: 44600, temp2_crit: 100000, power1_input: 131000000 },
  );
  const env = { ...sysfs(CARD, accelerator), ZLUDA_SIMULATE: "gfx1100,gfx942", CUDA_DEVICE_ORDER: "PCI_BUS_ID" };
  const [first, second] = read(env).gpus;
  assertHas(first, { temperature: 61 });
  assertHas(second, { temperature: 45, slowdown: 100, power: 131000, clock: 95, highestClock: 2100, fans: 0 });
  for (const name of ["shutdown", "load", "limit", "memoryClock", "fan", "rpm"]) assert.is(second[name], NOT_SUPPORTED);
});

test("an integrated GPU's memory is HIP's, and not what the firmware set aside", () => {
  const files = { gpu_busy_percent: 9, mem_info_vram_total: GIB / 2, mem_info_vram_used: 0 };
  const [found] = read({ ...sysfs(gpu(files, {})), ZLUDA_SIMULATE: "gfx1151" }).gpus;
  assertHas(found, { load: 9, memoryLoad: 0 });
  assert.ok(found.free > GIB);
});

test("a damaged reading is an error, and another maker's files are not read", () => {
  assertHas(read(sysfs(gpu({}, { temp1_input: "hot" }))).gpus[0], { temperature: UNKNOWN });
  assertHas(read(sysfs({ ...CARD, vendor: "0x8086" })).gpus[0], { temperature: NOT_SUPPORTED, identifier: 0x1002 });
});

test("the simulator has stand-ins, and HIP stays out of the process, in a copy beside an application too", () => {
  const directory = scratchTree();
  copyShim([directory]);
  for (const env of [{}, { LD_LIBRARY_PATH: directory }, { CUDA_VISIBLE_DEVICES: "" }]) {
    const { hip, gpus } = read(env);
    assert.is(hip, "without HIP");
    assertHas(gpus[0], { temperature: 40, fan: 20 });
    assert.ok(gpus[0].free > GIB);
  }
});

test("once CUDA has started or failed to, the readings are the same", () => {
  for (const env of [sysfs(CARD), { ...sysfs(CARD), CUDA_VISIBLE_DEVICES: "-1" }])
    assert.equal(read(env, "after_cuda"), { ...read(env), hip: "with HIP" });
});

test("with no HIP, nvmlInit fails and says why once", () => {
  const { status, messages } = run([program, "readings"], { ZLUDA_HIP_LIB: join(scratchTree(), "missing.so") });
  assert.is(status, 1);
  assert.is(messages.length, 1);
  assert.match(messages[0], "cannot load ZLUDA_HIP_LIB");
});

test.run();
