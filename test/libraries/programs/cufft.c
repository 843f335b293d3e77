#include "arrays.h"

#include "libraries/cufft/generated/api.inc"

enum { FORWARD = -1, INVERSE = 1, SIZE = 1024, SHOWN = 4 };

static const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_Z2Z, CUFFT_D2Z};

static bool is_double(cufftType type) { return type >= CUFFT_Z2Z; }
static bool is_real(cufftType type) { return type == CUFFT_R2C || type == CUFFT_D2Z; }
static cufftType inverse_of(cufftType type) {
  return type == CUFFT_R2C ? CUFFT_C2R : type == CUFFT_D2Z ? CUFFT_Z2D : type;
}

static int execute(cufftHandle plan, cufftType type, void *in, void *out, int direction) {
  switch (type) {
  case CUFFT_C2C: return cufftExecC2C(plan, in, out, direction);
  case CUFFT_Z2Z: return cufftExecZ2Z(plan, in, out, direction);
  case CUFFT_R2C: return cufftExecR2C(plan, in, out);
  case CUFFT_D2Z: return cufftExecD2Z(plan, in, out);
  case CUFFT_C2R: return cufftExecC2R(plan, in, out);
  default: return cufftExecZ2D(plan, in, out);
  }
}

/* There and back, so that the input of C2R has the symmetry that it must. The padding of real rows is undefined, so a
   real result in place is judged by transforming it again. */
static void round_trip(cufftHandle there, cufftHandle back, cufftType type, bool is_in_place) {
  Type element = is_double(type) ? F64 : F32;
  Array first = seeded(element, SIZE), second = is_in_place ? first : filled(element, SIZE, 1);
  Array third = is_in_place ? first : filled(element, SIZE, 1);
  printf(" %x%s", type, is_in_place ? " in place" : "");
  show_rounded(execute(there, type, first.at, second.at, FORWARD), second, SHOWN);
  printf("  back");
  int status = execute(back, inverse_of(type), second.at, third.at, INVERSE);
  if (is_in_place && is_real(type)) OK(execute(there, type, third.at, third.at, FORWARD));
  show_rounded(status, third, SHOWN);
  OK(cufftDestroy(there));
  OK(cufftDestroy(back));
}

/* The call makes `plan` of the type `t`. */
#define EVERY_TYPE(call)                                                                                               \
  for (int i = 0; i < 2 * COUNT(types); i++) {                                                                         \
    cufftHandle plans[2];                                                                                              \
    for (cufftHandle *plan = plans, t = types[i / 2]; plan < plans + 2; plan++, t = inverse_of(t)) OK(call);           \
    printf("%s", i ? "" : #call);                                                                                      \
    round_trip(plans[0], plans[1], types[i / 2], i % 2);                                                               \
  }

static void basic(void) {
  start();
  EVERY_TYPE(cufftPlan1d(plan, 16, t, 1))
  EVERY_TYPE(cufftPlan1d(plan, 15, t, 3))
  EVERY_TYPE(cufftPlan1d(plan, 10, t, 2))
  EVERY_TYPE(cufftPlan2d(plan, 4, 6, t))
  EVERY_TYPE(cufftPlan2d(plan, 6, 7, t))
  EVERY_TYPE(cufftPlan3d(plan, 3, 4, 5, t))
  EVERY_TYPE(cufftPlanMany(plan, 2, (int[]){3, 8}, NULL, 5, 7, NULL, 5, 7, t, 3))
  EVERY_TYPE(cufftPlanMany(plan, 3, (int[]){2, 3, 4}, NULL, 1, 0, NULL, 1, 0, t, 2))
}

static void embedded(int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist) {
  for (int i = 0; i < COUNT(types); i++) {
    cufftHandle there = 0, back = 0;
    OK(cufftPlanMany(&there, rank, n, inembed, istride, idist, onembed, ostride, odist, types[i], 2));
    OK(cufftPlanMany(&back, rank, n, onembed, ostride, odist, inembed, istride, idist, inverse_of(types[i]), 2));
    printf("rank %d, strides %d %d", rank, istride, ostride);
    round_trip(there, back, types[i], false);
  }
}

static void advanced(void) {
  start();
  embedded(1, (int[]){8}, (int[]){8}, 2, 1, (int[]){8}, 1, 11);
  embedded(1, (int[]){7}, (int[]){0}, 3, 30, (int[]){0}, 2, 1);
  embedded(2, (int[]){3, 4}, (int[]){3, 6}, 2, 40, (int[]){4, 5}, 1, 21);
  embedded(3, (int[]){2, 3, 4}, (int[]){2, 4, 5}, 1, 44, (int[]){2, 3, 6}, 3, 120);
}

static void own_work_area(void) {
  start();
  cufftHandle plan = 0;
  size_t size = 0, later = 1;
  Array x = seeded(C32, 74);
  STATUS(cufftEstimate1d(37, CUFFT_C2C, 2, &size));
  STATUS(cufftEstimate2d(4, 4, CUFFT_R2C, &size));
  STATUS(cufftEstimate3d(4, 4, 4, CUFFT_Z2D, &size));
  STATUS(cufftCreate(&plan));
  STATUS(cufftGetSize1d(plan, 37, CUFFT_C2C, 2, &size));
  STATUS(cufftSetAutoAllocation(plan, 0));
  STATUS(cufftMakePlanMany64(plan, 1, (long long[]){37}, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 2, &size));
  VALUE((cufftGetSize(plan, &later), later == size));
  STATUS(cufftSetWorkArea(plan, (void *)zeroed(size + 1)));
  show_rounded(cufftExecC2C(plan, x.at, x.at, INVERSE), x, SHOWN);

  Array real = seeded(F64, 12), y = filled(C64, 8, 1);
  STATUS(cufftCreate(&plan));
  STATUS(cufftXtMakePlanMany(plan, 2, (long long[]){2, 6}, NULL, 1, 0, F64, NULL, 1, 0, C64, 1, &size, C64));
  show_rounded(cufftXtExec(plan, real.at, y.at, FORWARD), y, SHOWN);
}

static void streams(void) {
  start();
  CUstream stream = new_stream();
  cufftHandle plan = 0;
  Array x = seeded(C32, 4);
  OK(cufftPlan1d(&plan, 4, CUFFT_C2C, 1));
  STATUS(cufftSetStream(plan, stream));
  MUST(cuMemsetD32Async((CUdeviceptr)x.at, 0x3f800000, 3, stream));
  RESULT(cufftExecC2C(plan, x.at, x.at, FORWARD), x);
  begin_capture(stream);
  STATUS(cufftExecC2C(plan, x.at, x.at, INVERSE));
  replay_capture(stream, x);
}

static void mistakes(void) {
  start();
  cufftHandle plan = 0;
  size_t size = 0;
  int n[] = {4, 4, 4, 4}, value = 0;
  void *x = seeded(C64, 256).at, *y = seeded(C64, 256).at;
  STATUS(cufftGetProperty(3, &value));
  STATUS(cufftGetVersion(NULL));
  STATUS(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  STATUS(cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  STATUS(cufftPlan1d(&plan, 4, CUFFT_C2C, 0));
  STATUS(cufftPlan1d(&plan, 4, CUFFT_C2C, -1));
  STATUS(cufftPlan1d(&plan, 4, 7, 1));
  STATUS(cufftPlanMany(&plan, 0, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 4, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 1, n, n, 0, 4, n, 1, 4, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 1, n, n, -1, 4, n, 1, 4, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 4, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 2, n, (int[]){4, 3}, 1, 16, n, 1, 16, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 1, n, n, 1, 4, NULL, 1, 4, CUFFT_C2C, 2));
  STATUS(cufftPlanMany(&plan, 1, n, n, 1, 4, n, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftDestroy(12345));
  STATUS(cufftSetStream(12345, NULL));
  STATUS(cufftExecC2C(12345, x, y, FORWARD));
  STATUS(cufftCreate(&plan));
  STATUS(cufftExecC2C(plan, x, y, FORWARD));
  STATUS(cufftGetSize(plan, &size));
  STATUS(cufftMakePlan1d(plan, 4, CUFFT_C2C, 1, &size));
  STATUS(cufftExecC2C(plan, x, y, 0));
  STATUS(cufftExecC2C(plan, x, y, 2));
  STATUS(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  STATUS(cufftDestroy(plan));
  STATUS(cufftDestroy(plan));
  STATUS(cufftExecC2C(plan, x, y, FORWARD));
  STATUS(cufftCreate(NULL));
  STATUS(cufftPlan1d(NULL, 4, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 1, NULL, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
}

static void no_output(void) {
  start();
  cufftHandle plan = 0;
  OK(cufftPlan1d(&plan, 4, CUFFT_C2C, 1));
  STATUS(cufftExecC2C(plan, seeded(C32, 4).at, NULL, FORWARD));
}

MAIN(SECTION(basic), SECTION(advanced), SECTION(own_work_area), SECTION(streams), SECTION(mistakes), SECTION(no_output))
