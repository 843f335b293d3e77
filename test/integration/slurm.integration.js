// A cluster of one node, on loopback, with its own key and state in a scratch directory.
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { filesIn, ptxFiles, snapshot } from "../support/precompiler.js";
import { until } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";
import { INSTALLED, recipe, shell } from "./support.js";

const state = scratchTree({ key: randomBytes(128) });
const env = { SLURM_CONF: join(state, "slurm.conf"), PATH: `${INSTALLED.PATH}:/usr/sbin` };
const daemons = [];

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function startDaemon(command, ...args) {
  const daemon = spawn(command, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  daemons.push({ daemon, ended: once(daemon, "exit") });
}

test.before(async () => {
  const [controllerPort, nodePort] = await freePorts(2);
  const settings = `
    ClusterName=test
    SlurmctldHost=localhost(127.0.0.1)
    SlurmctldPort=${controllerPort}
    SlurmdPort=${nodePort}
    CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
    SlurmUser=${userInfo().username}
    SlurmdUser=${userInfo().username}
    AuthInfo=socket=${state}/munge
    StateSaveLocation=${state}/controller
    SlurmdSpoolDir=${state}/node
    SlurmctldPidFile=${state}/controller.pid
    SlurmdPidFile=${state}/node.pid
    SlurmctldLogFile=${state}/controller.log
    SlurmdLogFile=${state}/node.log
    ProctrackType=proctrack/linuxproc
    SelectType=select/cons_tres
    SelectTypeParameters=CR_CPU
    SlurmdParameters=config_overrides
    NodeName=localhost NodeAddr=127.0.0.1 CPUs=12 RealMemory=16384
    PartitionName=all Nodes=localhost Default=YES`;
  writeFileSync(env.SLURM_CONF, `${settings.replace(/^ +/gm, "")}\n`);
  chmodSync(join(state, "key"), 0o600);
  const files = ["key", "pid", "seed"].map((name) => `--${name}-file=${state}/${name}`);
  startDaemon("munged", "--foreground", "--force", `--socket=${state}/munge`, ...files);
  await until(() => existsSync(join(state, "munge")));
  startDaemon("slurmctld", "-D");
  startDaemon("slurmd", "-D", "-N", "localhost");
  await until(() => spawnSync("sinfo", ["--noheader", "--format=%t"], { env, encoding: "utf8" }).stdout === "idle\n");
});

test.after(async () => {
  for (const { daemon, ended } of daemons.reverse()) {
    daemon.kill();
    await ended;
  }
});

test("a job array writes the same store as a single run", () => {
  const cwd = scratchTree();
  const [app, single] = [scratchTree(ptxFiles(9)), scratchTree(ptxFiles(9))];
  const targets = ["--target", "gfx1100,gfx1201"];
  shell(["sbatch", "--wait", "--array=1-3", recipe("slurm/precompile.sbatch"), app, ...targets], {
    cwd,
    env,
    timeout: 120_000,
  });
  const logs = filesIn(cwd, ".out").map((path) => readFileSync(path, "utf8"));
  assert.equal(
    logs.map((log) => /shard \d\/\d \(\d+ compiled/.exec(log)?.[0]),
    [1, 2, 3].map((shard) => `shard ${shard}/3 (6 compiled`),
  );
  shell(["zluda_precompile", single, ...targets]);
  assert.equal(snapshot(app), snapshot(single));
});

test.run();
