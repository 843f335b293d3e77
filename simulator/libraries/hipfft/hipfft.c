/* The functions of hipFFT that the shim calls. */
#include "libraries/common/matrix.h"
#include "libraries/hipfft/fourier.h"

typedef enum { SUCCESS, INVALID_PLAN, INVALID_TYPE = 3, INVALID_VALUE, EXEC_FAILED = 6, INVALID_SIZE = 8 } Result;
typedef enum { C2C = 0x29, R2C, C2R = 0x2c, Z2Z = 0x69, D2Z, Z2D = 0x6c } Type;
enum { RANK = 3, LAST = RANK - 1, DOUBLE_PRECISION = 0x40, FORWARD = -1, BACKWARD = 1 };

/* The input or the output. A plan of lower rank has sizes of one in front. */
typedef struct {
  Element element;
  const void *address;
  int64_t width, strides[RANK], distance;
} Side;

typedef struct {
  Type type;
  int64_t n[RANK], batch;
  bool is_packed;
  Side input, output;
  int sign;
  hipStream_t stream;
} Plan;

static bool is_real(Side side) { return side.element == F32 || side.element == F64; }

static void embed(Side *side, int64_t stride, int64_t rows, int64_t width) {
  side->strides[2] = stride;
  side->strides[1] = stride * width;
  side->strides[0] = stride * width * rows;
}

/* Real rows are padded to hold the complex ones that take their place. */
static void pack(Side *side, const int64_t n[RANK], bool is_in_place) {
  embed(side, 1, n[1], is_in_place && is_real(*side) ? n[LAST] / 2 * 2 + 2 : side->width);
  side->distance = side->strides[0] * n[0];
}

static View row_of(const Plan *plan, Side side, int64_t row) {
  int64_t plane = row / plan->n[1];
  int64_t offset =
      plane / plan->n[0] * side.distance + plane % plan->n[0] * side.strides[0] + row % plan->n[1] * side.strides[1];
  const char *start = (const char *)side.address + offset * size_of(side.element);
  return column_vector(side.element, start, side.width, side.strides[LAST]);
}

static void transform_outer(const Plan *plan, Number *data, int64_t width) {
  const int64_t *n = plan->n, plane = n[1] * n[LAST];
  for (int64_t column = 0; column < width; column++) {
    for (int64_t i = 0; n[1] > 1 && i < n[0]; i++) fourier(data + i * plane + column, n[1], n[LAST], plan->sign);
    for (int64_t i = 0; n[0] > 1 && i < n[1]; i++) fourier(data + i * n[LAST] + column, n[0], plane, plan->sign);
  }
}

/* The whole batch is read first, since the output may overlap the input. The innermost dimension is transformed last:
 * by then the missing half of each row of a complex-to-real transform follows from Hermitian symmetry. */
static void run(void *task) {
  const Plan *plan = task;
  int64_t length = plan->n[LAST], rows_each = plan->n[0] * plan->n[1], width = plan->input.width;
  Matrix data = zero_matrix(length, rows_each * plan->batch);
  for (int64_t row = 0; row < data.columns; row++) {
    Matrix loaded = load(row_of(plan, plan->input, row));
    memcpy(&AT(data, 0, row), loaded.at, width * sizeof(Number));
    free(loaded.at);
  }
  for (int64_t i = 0; i < plan->batch; i++) transform_outer(plan, &AT(data, 0, i * rows_each), width);
  for (int64_t row = 0; row < data.columns; row++) {
    Number *values = &AT(data, 0, row);
    for (int64_t i = width; i < length; i++) values[i] = conj(values[length - i]);
    fourier(values, length, 1, plan->sign);
    store(row_of(plan, plan->output, row), (Matrix){plan->output.width, 1, values});
  }
  free(data.at);
}

EXPORT Result hipfftCreate(Plan **plan) {
  *plan = allocate(sizeof **plan);
  return SUCCESS;
}

EXPORT Result hipfftDestroy(Plan *plan) {
  free(plan);
  return SUCCESS;
}

EXPORT Result hipfftSetStream(Plan *plan, hipStream_t stream) {
  plan->stream = stream;
  return SUCCESS;
}

/* The work is done in the host's memory. */
EXPORT Result hipfftSetAutoAllocation(Plan *plan, int is_automatic) {
  return (void)is_automatic, plan ? SUCCESS : INVALID_PLAN;
}
EXPORT Result hipfftSetWorkArea(Plan *plan, void *area) { return (void)area, plan ? SUCCESS : INVALID_PLAN; }

EXPORT Result hipfftMakePlanMany(Plan *plan, int rank, const int *n, const int *inembed, int istride, int idist,
                                 const int *onembed, int ostride, int odist, Type type, int batch, size_t *work_size) {
  Type kind = type & ~DOUBLE_PRECISION;
  REQUIRE(kind == C2C || kind == R2C || kind == C2R, INVALID_TYPE);
  REQUIRE(rank >= 1 && rank <= RANK && !inembed == !onembed, INVALID_VALUE);
  REQUIRE(istride >= 0 && idist >= 0 && ostride >= 0 && odist >= 0, INVALID_VALUE);
  REQUIRE(batch > 0, INVALID_SIZE);
  *plan = (Plan){type, {1, 1, 1}, batch, !inembed, .stream = plan->stream};
  for (int i = 0; i < rank; i++) {
    REQUIRE(n[i] > 0 && (!inembed || (inembed[i] >= 0 && onembed[i] >= 0)), INVALID_SIZE);
    plan->n[RANK - rank + i] = n[i];
  }
  Element real = type == kind ? F32 : F64, pair = type == kind ? C32 : C64;
  int64_t whole = plan->n[LAST], half = whole / 2 + 1;
  plan->input = (Side){kind == R2C ? real : pair, .width = kind == C2R ? half : whole, .distance = idist};
  plan->output = (Side){kind == C2R ? real : pair, .width = kind == R2C ? half : whole, .distance = odist};
  if (inembed) {
    embed(&plan->input, istride, rank == RANK ? inembed[1] : 1, inembed[rank - 1]);
    embed(&plan->output, ostride, rank == RANK ? onembed[1] : 1, onembed[rank - 1]);
  }
  if (work_size) *work_size = plan->n[0] * plan->n[1] * whole * size_of(pair);
  return SUCCESS;
}

static Result execute(const Plan *plan, Type type, const void *input, void *output, int sign) {
  REQUIRE(plan && plan->type, INVALID_PLAN);
  if (plan->type != type) fatal("a hipFFT plan of type 0x%x is run as one of type 0x%x", plan->type, type);
  REQUIRE(input && output && (sign == FORWARD || sign == BACKWARD), EXEC_FAILED);
  Plan task = *plan;
  task.sign = sign;
  task.input.address = input;
  task.output.address = output;
  if (plan->is_packed) {
    pack(&task.input, plan->n, input == output);
    pack(&task.output, plan->n, input == output);
  }
  return services()->submit(plan->stream, run, &task, sizeof task) == hipSuccess ? SUCCESS : EXEC_FAILED;
}

EXPORT Result hipfftExecC2C(Plan *plan, void *in, void *out, int sign) { return execute(plan, C2C, in, out, sign); }
EXPORT Result hipfftExecZ2Z(Plan *plan, void *in, void *out, int sign) { return execute(plan, Z2Z, in, out, sign); }
EXPORT Result hipfftExecR2C(Plan *plan, void *in, void *out) { return execute(plan, R2C, in, out, FORWARD); }
EXPORT Result hipfftExecD2Z(Plan *plan, void *in, void *out) { return execute(plan, D2Z, in, out, FORWARD); }
EXPORT Result hipfftExecC2R(Plan *plan, void *in, void *out) { return execute(plan, C2R, in, out, BACKWARD); }
EXPORT Result hipfftExecZ2D(Plan *plan, void *in, void *out) { return execute(plan, Z2D, in, out, BACKWARD); }
