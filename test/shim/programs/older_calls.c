/* The launches and context calls of CUDA 3, which bindings such as PyCUDA still make. */
#include "program.h"

static void set_add(CUfunction add, CUdeviceptr data, unsigned amount) {
  MUST(cuParamSetv(add, 0, &data, sizeof data));
  MUST(cuParamSeti(add, 8, amount));
  MUST(cuParamSetSize(add, 12));
}

static void launches(void) {
  start_with_module();
  CUfunction add = kernel("add");
  CUdeviceptr data = zeroed(1024);
  CUstream stream = NULL;
  MUST(cuStreamCreate(&stream, 0));
  set_add(add, data, 1);
  SHOW(cuFuncSetBlockShape(add, 4, 1, 1));
  SHOW(cuLaunch(add));
  SHOW(cuParamSeti(add, 8, 10));
  SHOW(cuLaunchGrid(add, 2, 1));
  SHOW(cuParamSetf(add, 8, 2.0F));
  SHOW(cuLaunchGridAsync(add, 3, 1, stream));
  for (int i = 0; i < 4; i++) printf("%x\n", word_at(data + 16 * i));
}

static void shared_size(void) {
  start_with_module();
  CUfunction mixed = kernel("mixed");
  CUdeviceptr out = zeroed(16);
  MUST(cuParamSetSize(mixed, 64));
  MUST(cuParamSetv(mixed, 0, &(char){3}, 1));
  MUST(cuParamSetv(mixed, 8, &out, sizeof out));
  MUST(cuParamSetv(mixed, 16, &(short){4}, 2));
  MUST(cuParamSeti(mixed, 60, 5));
  MUST(cuFuncSetBlockShape(mixed, 1, 1, 1));
  SHOW(cuFuncSetSharedSize(mixed, 256));
  SHOW(cuLaunch(mixed));
  for (int i = 0; i < 4; i++) printf("%u\n", word_at(out + 4 * i));
  SHOW(cuFuncSetSharedSize(mixed, 1 << 20));
  SHOW(cuLaunch(mixed));
}

/* PyCUDA's prepared call. */
static void shape_before_new_launch(void) {
  start_with_module();
  CUfunction add = kernel("add");
  CUdeviceptr data = zeroed(1024);
  MUST(cuFuncSetBlockShape(add, 1, 1, 1));
  MUST(launch(add, 1, 8, NULL, (void *[]){&data, &(unsigned){6}}));
  VALUE(word_at(data + 28));
}

static void launch_mistakes(void) {
  SHOW(cuFuncSetBlockShape(NULL, 1, 1, 1));
  start_with_module();
  CUfunction add = kernel("add"), count = kernel("count"), small = kernel("at_most_64");
  CUdeviceptr data = zeroed(1024);
  char bytes[8] = {0};
  SHOW(cuLaunch(count));
  SHOW(cuLaunch(NULL));
  SHOW(cuFuncSetBlockShape(NULL, 1, 1, 1));
  SHOW(cuFuncSetSharedSize(NULL, 1));
  SHOW(cuParamSetSize(NULL, 1));
  SHOW(cuParamSeti(NULL, 0, 1));
  SHOW(cuFuncSetBlockShape(add, 0, 1, 1));
  SHOW(cuFuncSetBlockShape(add, -1, 1, 1));
  SHOW(cuFuncSetBlockShape(add, 1025, 1, 1));
  SHOW(cuFuncSetBlockShape(add, 1, 1, 65));
  SHOW(cuFuncSetBlockShape(add, 64, 64, 1));
  SHOW(cuFuncSetBlockShape(small, 128, 1, 1));
  SHOW(cuLaunch(small));
  SHOW(cuParamSetv(add, 0, NULL, 8));
  SHOW(cuParamSetv(add, 0, NULL, 0));
  SHOW(cuParamSetv(add, 12, bytes, 8));
  SHOW(cuParamSetv(add, 4088, bytes, 8));
  SHOW(cuParamSetv(add, 4092, bytes, 8));
  SHOW(cuParamSetv(add, 40000, bytes, 8));
  SHOW(cuParamSeti(add, 1, 0));
  SHOW(cuParamSetSize(add, 4096));
  SHOW(cuParamSetSize(add, 4097));
  SHOW(cuParamSetSize(add, 40000));
  SHOW(cuParamSetTexRef(add, CU_PARAM_TR_DEFAULT, NULL));
  MUST(cuFuncSetBlockShape(add, 1, 1, 1));
  set_add(add, data, 1);
  SHOW(cuLaunchGrid(add, 0, 1));
  SHOW(cuLaunchGrid(add, -1, 1));
  SHOW(cuLaunchGrid(add, 1, 65536));
  MUST(cuParamSetSize(add, 16));
  SHOW(cuLaunch(add));
  MUST(cuParamSetSize(add, 256));
  SHOW(cuLaunch(add));
  VALUE(word_at(data));
  MUST(cuParamSetSize(add, 8));
  SHOW(cuLaunch(add));
  MUST(cuParamSetSize(add, 0));
  SHOW(cuLaunch(add));
}

static CUcontext current(void) {
  CUcontext handle = NULL;
  MUST(cuCtxGetCurrent(&handle));
  return handle;
}

static void attaching(void) {
  CUcontext first = NULL, second = NULL, attached = NULL;
  MUST(cuInit(0));
  SHOW(cuCtxAttach(&attached, 0));
  MUST(cuCtxCreate_v2(&first, 0, 0));
  MUST(cuCtxCreate_v2(&second, 0, 0));
  SHOW(cuCtxAttach(NULL, 0));
  SHOW(cuCtxAttach(&attached, 1));
  SHOW(cuCtxAttach(&attached, 0));
  VALUE(attached == second);
  SHOW(cuCtxDetach(NULL));
  SHOW(cuCtxDetach(first));
  SHOW(cuCtxDetach(second));
  VALUE(current() == second);
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxDetach(second));
  VALUE(current() == first);
  SHOW(cuCtxAttach(&attached, 0));
  SHOW(cuCtxDestroy_v2(first));
  VALUE(current() == NULL);
}

static void attaching_to_primary(void) {
  start();
  CUcontext attached = NULL;
  int is_active = 0;
  SHOW(cuCtxAttach(&attached, 0));
  for (int i = 0; i < 2; i++) {
    SHOW(cuCtxDetach(context));
    MUST(cuDevicePrimaryCtxGetState(0, &(unsigned){0}, &is_active));
    VALUE(is_active);
    VALUE(current() == context);
  }
  SHOW(cuDevicePrimaryCtxRelease_v2(0));
}

MAIN(SECTION(launches), SECTION(shared_size), SECTION(shape_before_new_launch), SECTION(launch_mistakes),
     SECTION(attaching), SECTION(attaching_to_primary))
