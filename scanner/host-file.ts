import type { ByteRange } from "./byte-range.js";

/** What the headers of a program, library or object say. */
export interface HostFile {
  /** The sections that hold nothing but fatbins and padding. */
  readonly fatbinSections: readonly ByteRange[];
  /** Those of them that hold relocatable code. */
  readonly relocatableSections: readonly ByteRange[];
  readonly moduleIdSections: readonly ByteRange[];
  readonly imports: readonly string[];
  /** Read only if it imports one of CUDA's libraries. It may have those of other libraries too. */
  readonly importedFunctions?: readonly string[];
  readonly soname?: string;
}

export function deviceSections(
  named: (name: string) => ByteRange[],
): Omit<HostFile, "imports" | "importedFunctions" | "soname"> {
  const relocatableSections = named("__nv_relfatbin");
  return {
    fatbinSections: [...named(".nv_fatbin"), ...relocatableSections],
    relocatableSections,
    moduleIdSections: named("__nv_module_id"),
  };
}

/** Library names without `lib`, version or extension. */
const CUDA_LIBRARIES = [
  "cuda|nvcuda|cudart|nvidia-ml|nvml|nvidia-ptxjitcompiler|nvptxcompiler|nvrtc|nvrtc-builtins|nvjitlink|nvfatbin|nvvm",
  "cublas|cublaslt|nvblas|cufftw?|curand|cusolver|cusolvermg|cusparse|cusparselt|cudss|cutensor|cutensormg|cufile",
  "cudnn(?:_[a-z_]+)?|nvinfer(?:_[a-z_]+)?|nvonnxparser|nccl|nvshmem_host|cupti|nvtoolsext|nvoptix",
  "npp(?:c|s|i|ial|icc|icom|idei|if|ig|im|ist|isu|itc)|nvjpeg|nvjpeg2k|nvcuvid|nvidia-encode|nvencodeapi",
];
// Python wheels add a hash to the libraries that they bundle: libcudart-9335f6a2.so.12.
const CUDA_LIBRARY_NAME = new RegExp(
  String.raw`^(?:lib)?(?:${CUDA_LIBRARIES.join("|")})(?:32|64)?(?:_[\d.]+)*(?:-[\da-f]{8,})*\.(?:so(?:\.\d+)*|dll)$`,
  "i",
);

export function isCudaLibrary(name: string): boolean {
  return CUDA_LIBRARY_NAME.test(name);
}
