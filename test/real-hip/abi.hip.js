// The emulated driver declares amdkfd's and ROCr's layouts itself. This compares them with the real headers.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { evaluate, factsOf } from "../integration/abi-facts.js";
import { REAL_HIP, ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";

const OURS = [`-I${join(ROOT, "simulator")}`];
const source = (name) => readFileSync(join(ROOT, "simulator/amdkfd", name), "utf8");

/** Ours leave out the fields that are not used, so a struct's size says nothing. */
const factsExcept = (header, skipped) =>
  factsOf(header).filter((fact) => !/^sizeof\(\w+\)$|unused/.test(fact) && !skipped.test(fact));

test("the ioctls are Linux's", () => {
  // The first four are newer than Linux 6.1's header, and the last has no size.
  const facts = factsExcept(source("ioctls.h"), /dmabuf|DMABUF|RUNTIME_ENABLE|last_event_age|->attrs/);
  const tags = [...source("ioctls.h").matchAll(/^struct (\w+) \{/gm)].map(([, tag]) => `typedef struct ${tag} ${tag};`);
  const numbers = facts.flatMap((fact) => /^KFD_(?!IOC)(\w+)$/.exec(fact)?.[1] ?? []);
  const macros = numbers.map((name) => `#define KFD_${name} _IOC_NR(AMDKFD_IOC_${name})`);
  const headers = scratchTree();
  symlinkSync(join(REAL_HIP, "include/libdrm"), join(headers, "drm"));
  assert.ok(facts.length > 120);
  assert.fixture(
    evaluate(['#include "amdkfd/ioctls.h"', ...tags].join("\n"), facts, OURS),
    evaluate(["#include <linux/kfd_ioctl.h>", ...tags, ...macros].join("\n"), facts, [`-I${headers}`]),
  );
});

test("signals, queues and packets are ROCr's", () => {
  // The union of all packets is ours, and no header names the format of PM4.
  const facts = factsExcept(source("aql.h").replace(/typedef union [^]*/, ""), /AMD_PACKET_PM4/);
  const real = ["hsa", "hsa_ext_amd", "amd_hsa_queue", "amd_hsa_signal"].map((name) => `#include <hsa/${name}.h>`);
  assert.ok(facts.length > 50);
  assert.fixture(
    evaluate('#include "amdkfd/aql.h"', facts, OURS),
    evaluate(real.join("\n"), facts, [`-I${join(REAL_HIP, "include")}`]),
  );
});

test.run();
