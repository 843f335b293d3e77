// Preloaded into a precompiler. FAULT=kill:N or full:N strikes at its Nth change to the file system, midway if it can.
import fs from "node:fs";

const [kind, at] = process.env.FAULT.split(":");
let changes = 0;
delete process.env.NODE_OPTIONS; // The workers do not write the store.

function strike() {
  if (kind === "kill") process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error("ENOSPC"), { code: "ENOSPC", errno: -28 });
}

const names = kind === "kill" ? ["mkdirSync", "writeFileSync", "renameSync", "unlinkSync"] : ["writeFileSync"];
for (const name of names) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++changes !== Number(at)) return real(...args);
    if (name === "writeFileSync") real(args[0], args[1].subarray(0, args[1].length >> 1));
    strike();
  };
}
