/* Every way to describe a transform becomes one Shape, which is planned, or only measured. */
#include "libraries/cufft/cufft.h"

#define MAX_RANK 3

typedef struct {
  int embed[MAX_RANK], stride, distance;
} Side;

typedef struct {
  int rank, n[MAX_RANK], batch;
  cufftType type;
  /* Whether the program gave the layouts. Otherwise the data is packed, but for the padding of real data in place. */
  bool has_sides;
  Side input, output;
  bool is_too_wide, is_malformed;
} Shape;

static cufftResult make(cufftHandle handle, Shape s, size_t *work_size) {
  ENTER_PLAN(handle);
  REQUIRE_OR(CUFFT_INVALID_PLAN, !plan->type && queue_is_alive(plan->queue));
  if (s.is_too_wide) return UNSUPPORTED("in cuFFT, a size or stride beyond 32 bits");
  REQUIRE(!s.is_malformed);
  REQUIRE_OR(CUFFT_INVALID_SIZE, s.batch > 0);
  for (int i = 0; i < s.rank; i++) REQUIRE_OR(CUFFT_INVALID_SIZE, s.n[i] > 0);
  REQUIRE_OR(CUFFT_INVALID_TYPE, IS_MEMBER(cufftType, s.type));
  if (s.has_sides) REQUIRE(s.input.stride > 0 && s.input.distance > 0 && s.output.stride > 0 && s.output.distance > 0);
  if (!s.has_sides) s.input = s.output = (Side){.stride = 1};
  TRY(rocm.hipfftMakePlanMany(plan->hipfft, s.rank, s.n, s.has_sides ? s.input.embed : NULL, s.input.stride,
                              s.input.distance, s.has_sides ? s.output.embed : NULL, s.output.stride, s.output.distance,
                              s.type, s.batch, &plan->work_size));
  plan->type = s.type;
  if (work_size) *work_size = plan->work_size;
  return CUFFT_SUCCESS;
}

static cufftResult create(cufftHandle *handle, Shape shape) {
  TRY(do_cufftCreate(handle));
  cufftResult status = make(*handle, shape, NULL);
  if (status != CUFFT_SUCCESS) do_cufftDestroy(*handle);
  return status;
}

static cufftResult estimate(Shape shape, size_t *work_size) {
  REQUIRE(work_size);
  cufftHandle trial = 0;
  TRY(do_cufftCreate(&trial));
  do_cufftSetAutoAllocation(trial, false);
  cufftResult status = make(trial, shape, work_size);
  do_cufftDestroy(trial);
  return status;
}

static cufftResult measure(cufftHandle handle, Shape shape, size_t *work_size) {
  return plan_find(handle) ? estimate(shape, work_size) : CUFFT_INVALID_PLAN;
}

static int narrow(Shape *shape, long long value) {
  shape->is_too_wide |= !fits_int(value);
  return (int)value;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define MANY(Int)                                                                                                      \
  int rank, Int *n, Int *inembed, Int istride, Int idist, Int *onembed, Int ostride, Int odist, cufftType type,        \
      Int batch

#define SHAPE_OF_MANY(name, Int)                                                                                       \
  static Shape name(MANY(Int)) {                                                                                       \
    if (!n || rank < 1 || rank > MAX_RANK || !inembed != !onembed) return (Shape){.is_malformed = true};               \
    Shape s = {rank, .type = type, .has_sides = inembed};                                                              \
    s.batch = narrow(&s, batch);                                                                                       \
    for (int i = 0; i < rank; i++) s.n[i] = narrow(&s, n[i]);                                                          \
    if (!s.has_sides) return s;                                                                                        \
    s.input = (Side){.stride = narrow(&s, istride), narrow(&s, idist)};                                                \
    s.output = (Side){.stride = narrow(&s, ostride), narrow(&s, odist)};                                               \
    for (int i = 0; i < rank; i++) {                                                                                   \
      s.input.embed[i] = narrow(&s, inembed[i]);                                                                       \
      s.output.embed[i] = narrow(&s, onembed[i]);                                                                      \
    }                                                                                                                  \
    return s;                                                                                                          \
  }

SHAPE_OF_MANY(many, int)
SHAPE_OF_MANY(many_64, long long)
#define MANY_ARGUMENTS rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch

#define ON_A_HANDLE(suffix, shape, ...)                                                                                \
  cufftResult do_cufftMakePlan##suffix(cufftHandle handle, __VA_ARGS__, size_t *work_size) {                           \
    return make(handle, shape, work_size);                                                                             \
  }                                                                                                                    \
  cufftResult do_cufftGetSize##suffix(cufftHandle handle, __VA_ARGS__, size_t *work_size) {                            \
    return measure(handle, shape, work_size);                                                                          \
  }

#define FORMS(suffix, shape, ...)                                                                                      \
  ON_A_HANDLE(suffix, shape, __VA_ARGS__)                                                                              \
  cufftResult do_cufftPlan##suffix(cufftHandle *handle, __VA_ARGS__) { return create(handle, shape); }                 \
  cufftResult do_cufftEstimate##suffix(__VA_ARGS__, size_t *work_size) { return estimate(shape, work_size); }
// NOLINTEND(bugprone-macro-parentheses)

FORMS(1d, ((Shape){1, {x}, batch, .type = type}), int x, cufftType type, int batch)
FORMS(2d, ((Shape){2, {x, y}, 1, .type = type}), int x, int y, cufftType type)
FORMS(3d, ((Shape){3, {x, y, z}, 1, .type = type}), int x, int y, int z, cufftType type)
FORMS(Many, many(MANY_ARGUMENTS), MANY(int))
ON_A_HANDLE(Many64, many_64(MANY_ARGUMENTS), MANY(long long))

static cufftResult type_of(cudaDataType input, cudaDataType output, cudaDataType execution, cufftType *type) {
  static const struct {
    cudaDataType input, output;
    cufftType type;
  } types[] = {
      {CUDA_C_32F, CUDA_C_32F, CUFFT_C2C}, {CUDA_R_32F, CUDA_C_32F, CUFFT_R2C}, {CUDA_C_32F, CUDA_R_32F, CUFFT_C2R},
      {CUDA_C_64F, CUDA_C_64F, CUFFT_Z2Z}, {CUDA_R_64F, CUDA_C_64F, CUFFT_D2Z}, {CUDA_C_64F, CUDA_R_64F, CUFFT_Z2D},
  };
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    *type = types[i].type;
    bool has_precision = execution == input || execution == output;
    if (types[i].input == input && types[i].output == output && has_precision) return CUFFT_SUCCESS;
  }
  return UNSUPPORTED("in cuFFT, a transform of the type %d into %d by %d", input, output, execution);
}

#define WITH_DATA_TYPES(name, action)                                                                                  \
  cufftResult do_##name(cufftHandle handle, int rank, long long *n, long long *inembed, long long istride,             \
                        long long idist, cudaDataType input, long long *onembed, long long ostride, long long odist,   \
                        cudaDataType output, long long batch, size_t *work_size, cudaDataType execution) {             \
    cufftType type = 0;                                                                                                \
    TRY(type_of(input, output, execution, &type));                                                                     \
    return action(handle, many_64(MANY_ARGUMENTS), work_size);                                                         \
  }

WITH_DATA_TYPES(cufftXtMakePlanMany, make)
WITH_DATA_TYPES(cufftXtGetSizeMany, measure)
