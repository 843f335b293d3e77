// cuda_check's probe of one of CUDA's libraries: makes a handle, which loads ROCm's library and starts it on the GPU.
import { LIBRARIES } from "../pipeline/libraries.js";
import { nativeLibrary, replacementPath } from "../pipeline/native.js";
import { ProbedLibrary, report, startDriver } from "./probe.js";

type Probe = (library: ProbedLibrary, driver: ProbedLibrary) => void;

const withHandle =
  (create: string, destroy: string): Probe =>
  (library) =>
    library.call(destroy, library.create(create));

/** rocBLAS learns only at its first product whether it has kernels for this GPU. */
const multiply: Probe = (cublas, driver) => {
  const handle = cublas.create("cublasCreate_v2");
  const values = Float32Array.of(6, 7, 0);
  const a = driver.create("cuMemAlloc_v2", values.byteLength);
  driver.call("cuMemcpyHtoD_v2", a, values, values.byteLength);
  cublas.call(
    "cublasSgemm_v2",
    handle,
    0,
    0,
    1,
    1,
    1,
    Float32Array.of(1),
    a,
    1,
    a + 4n,
    1,
    Float32Array.of(0),
    a + 8n,
    1,
  );
  driver.call("cuMemcpyDtoH_v2", values, a, values.byteLength);
  if (values[2] !== 42) throw new Error("a product gave a wrong answer; please report it, with your ROCm version");
  cublas.call("cublasDestroy_v2", handle);
};

const PROBES: Record<string, Probe> = {
  cublas: multiply,
  cublaslt: withHandle("cublasLtCreate", "cublasLtDestroy"),
  cudnn: withHandle("cudnnCreate", "cudnnDestroy"),
  cufft: withHandle("cufftCreate", "cufftDestroy"),
  cusparse: withHandle("cusparseCreate", "cusparseDestroy"),
  nvml: (nvml) => nvml.call("nvmlInit_v2"),
};

await report(() => {
  const row = LIBRARIES.find(({ name }) => name === process.argv[3]);
  const probe = row && PROBES[row.family];
  if (!probe) throw new Error(`there is no probe for ${process.argv[3]}`);
  const driver = startDriver(nativeLibrary("shim"));
  const library = new ProbedLibrary(replacementPath(row));
  probe(library, driver);
  return [library.text("zluda_rocm_library")];
});
