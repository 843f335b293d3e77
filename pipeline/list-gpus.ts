// Prints the target of each GPU that HIP finds, a line each. It asks the shim, which knows how to load HIP safely.
import koffi from "koffi";
import { shimPath } from "./native.js";

const shim = koffi.load(shimPath());
const targetOf = shim.func("str zluda_hip_device_target(int)") as (device: number) => string | null;
// This fails where programs would see none of the GPUs, which are listed all the same.
shim.func("int cuInit(int)")(0);
for (let device = 0; targetOf(device) !== null; device++) console.log(targetOf(device));
