/* Where the shim has an answer of its own: NVIDIA's driver crashes, has other hardware, or lacks the limit. */
#include "program.h"

#include <sys/wait.h>
#include <unistd.h>

static void describe_device(void) {
  start();
  char name[256];
  int value = 0, major = 0, minor = 0, answered = 0;
  MUST(cuDeviceGetName(name, sizeof name, 0));
  MUST(cuDeviceComputeCapability(&major, &minor, 0));
  printf("%s\n%d.%d\n", name, major, minor);
  MUST(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 0));
  printf("%d bytes shared\n", value);
  MUST(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  printf("%d lanes\n", value);
  while (cuDeviceGetAttribute(&value, answered + 1, 0) == CUDA_SUCCESS) answered++;
  VALUE(answered == CU_DEVICE_ATTRIBUTE_ATOMIC_REDUCTION_SUPPORTED);
}

static void bad_handles(void) {
  start_with_module();
  CUstream stream = NULL, later = NULL;
  CUevent event = NULL;
  CUcontext gone = NULL;
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuStreamDestroy_v2(stream));
  MUST(cuStreamCreate(&later, 0));
  MUST(cuCtxCreate_v2(&gone, 0, 0));
  MUST(cuEventCreate(&event, 0));
  MUST(cuCtxDestroy_v2(gone));
  void *handles[] = {stream, event, gone, (char *)later + 1, &stream, (void *)0xdeadbeef, kernel("traps")};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
    printf("%d %d %d %d %d %d\n", cuStreamSynchronize(handles[i]), cuStreamDestroy_v2(handles[i]),
           cuEventQuery(handles[i]), cuModuleUnload(handles[i]), cuLibraryUnload(handles[i]),
           cuCtxSetCurrent(handles[i]));
  }
}

static void unsupported(void) {
  start();
  for (int i = 0; i < 2; i++) {
    SHOW(cuGLInit());
    SHOW(cuGraphicsMapResources_ptsz(0, NULL, NULL));
    CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {2, 1, 1}};
    SHOW(cuLaunchKernelEx(&(CUlaunchConfig){.attrs = &cluster, .numAttrs = 1}, NULL, NULL, NULL));
  }
}

static void huge_grid(void) {
  start_with_module();
  SHOW(launch(kernel("at_most_64"), 1U << 26, 64, NULL, NULL));
}

static void recovery_from_a_trap(void) {
  start_with_module();
  CUcontext other = NULL;
  CUevent event = NULL;
  MUST(cuEventCreate(&event, 0));
  MUST(launch(kernel("traps"), 1, 1, NULL, NULL));
  MUST(cuEventRecord(event, NULL));
  SHOW(cuEventSynchronize(event));
  MUST(cuCtxCreate_v2(&other, 0, 0));
  SHOW(cuCtxSynchronize());
  MUST(cuDevicePrimaryCtxReset_v2(0));
  start_with_module();
  MUST(launch(kernel("count"), 1, 1, NULL, NULL));
  SHOW(cuCtxSynchronize());
}

static void two_devices(void) {
  MUST(cuInit(0));
  int count = 0, ordinal = -1;
  CUlibrary library = NULL;
  CUkernel add = NULL;
  CUcontext contexts[2];
  CUdeviceptr data[2];
  CUstream stream = NULL;
  MUST(cuDeviceGetCount(&count));
  VALUE(count);
  MUST(cuLibraryLoadFromFile(&library, kernels_path, NULL, NULL, 0, NULL, NULL, 0));
  MUST(cuLibraryGetKernel(&add, library, "add"));
  for (int i = 0; i < 2; i++) {
    MUST(cuDevicePrimaryCtxRetain(&contexts[i], i));
    MUST(cuCtxSetCurrent(contexts[i]));
    data[i] = zeroed(4);
  }
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuCtxSetCurrent(contexts[0]));
  MUST(launch((CUfunction)add, 1, 1, NULL, (void *[]){&data[0], &(unsigned){1}}));
  MUST(cuMemcpyPeer(data[1], contexts[1], data[0], contexts[0], 4));
  /* The stream, not the current context, decides the device. */
  MUST(launch((CUfunction)add, 1, 1, stream, (void *[]){&data[1], &(unsigned){10}}));
  MUST(cuStreamSynchronize(stream));
  SHOW(cuCtxEnablePeerAccess(contexts[1], 0));
  SHOW(cuCtxEnablePeerAccess(contexts[1], 0));
  MUST(launch((CUfunction)add, 1, 1, NULL, (void *[]){&data[1], &(unsigned){100}}));
  VALUE(word_at(data[1]));
  SHOW(cuCtxDisablePeerAccess(contexts[1]));
  MUST(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, data[1]));
  VALUE(ordinal);
}

static void forked_child(void) {
  start();
  if (fork() == 0) {
    SHOW(cuCtxSynchronize());
    _exit(0);
  }
  wait(NULL);
  SHOW(cuCtxSynchronize());
}

static void just_init(void) { SHOW(cuInit(0)); }

MAIN(SECTION(describe_device), SECTION(bad_handles), SECTION(unsupported), SECTION(huge_grid),
     SECTION(recovery_from_a_trap), SECTION(two_devices), SECTION(forked_child), SECTION(just_init))
