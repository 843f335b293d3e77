/* The functions of hipBLASLt that the shim calls. Like the real one, it takes column-major matrices, and scalars on the
 * host. */
#include "libraries/common/matrix.h"

#include <math.h>
#include <stdatomic.h>

typedef enum { SUCCESS, NOT_INITIALIZED, INVALID_VALUE = 3, EXECUTION_FAILED = 5, NOT_SUPPORTED = 7 } Status;
enum { OP_N = 111, OP_T };
enum { COMPUTE_32F = 2, COMPUTE_64F = 7, COMPUTE_32I = 9 };
enum { PLAIN = 1, RELU = 2, BIAS = 4, GELU = 32 };
/* The identifier of the only algorithm that the heuristic offers. */
enum { ALGORITHM = 0x51 };

typedef struct {
  Element element;
  int64_t rows, columns, ld, batch_stride;
  int32_t batch_count;
} Layout;

typedef struct {
  int compute;
  Element scale;
  int32_t trans_a, trans_b, epilogue, bias_type;
  const void *bias;
} Operation;

typedef struct {
  uint8_t data[16];
  size_t max_workspace_bytes;
} Algorithm;

typedef struct {
  Algorithm algorithm;
  size_t workspace_size;
  Status state;
  float waves;
  int reserved[4];
} Heuristic;

static Element element_of(unsigned type) {
  static const Element elements[] = {F32, F64, F16, I8, [10] = I32, [14] = BF16};
  return type < COUNT(elements) ? elements[type] : NO_ELEMENT;
}

#define CREATE(made, ...) return *(made) = duplicate(&(__VA_ARGS__), sizeof(__VA_ARGS__)), SUCCESS
#define DESTROY(Kind)                                                                                                  \
  EXPORT Status hipblasLt##Kind##Destroy(void *descriptor) { return free(descriptor), SUCCESS; }
#define TAKE(field) (size < sizeof(field) ? INVALID_VALUE : (memcpy((void *)&(field), value, sizeof(field)), SUCCESS))

DESTROY(MatrixLayout)
DESTROY(MatmulDesc)
DESTROY(MatmulPreference)

typedef struct {
  int device;
  /* The products that are under way on it, and their stream. */
  atomic_int running;
  hipStream_t stream;
} Handle;

EXPORT Status hipblasLtCreate(Handle **handle) {
  prepare_hipblaslt();
  *handle = allocate(sizeof **handle);
  services()->get_device(&(*handle)->device);
  return SUCCESS;
}

EXPORT Status hipblasLtMatrixLayoutCreate(Layout **layout, int type, int64_t rows, int64_t columns, int64_t ld) {
  CREATE(layout, (Layout){element_of(type), rows, columns, ld, .batch_count = 1});
}

EXPORT Status hipblasLtMatmulDescCreate(Operation **operation, int compute, int scale) {
  CREATE(operation, (Operation){compute, element_of(scale), OP_N, OP_N, PLAIN, .bias_type = -1});
}

EXPORT Status hipblasLtMatmulPreferenceCreate(uint64_t **workspace) { CREATE(workspace, (uint64_t){0}); }

EXPORT Status hipblasLtMatrixLayoutSetAttribute(Layout *layout, int name, const void *value, size_t size) {
  return name == 0 ? TAKE(layout->batch_count) : name == 1 ? TAKE(layout->batch_stride) : NOT_SUPPORTED;
}

EXPORT Status hipblasLtMatmulDescSetAttribute(Operation *operation, int name, const void *value, size_t size) {
  switch (name) {
  case 0: return TAKE(operation->trans_a);
  case 1: return TAKE(operation->trans_b);
  case 2: return TAKE(operation->epilogue);
  case 3: return TAKE(operation->bias);
  case 4: return TAKE(operation->bias_type);
  default: return NOT_SUPPORTED;
  }
}

EXPORT Status hipblasLtMatmulPreferenceSetAttribute(uint64_t *workspace, int name, const void *value, size_t size) {
  return name == 1 ? TAKE(*workspace) : NOT_SUPPORTED;
}

static bool has_kernel(const Operation *o, Element input, Element output) {
  if (o->epilogue != PLAIN && (o->epilogue & ~BIAS) != RELU && (o->epilogue & ~BIAS) != GELU && o->epilogue != BIAS)
    return false;
  if (o->compute == COMPUTE_64F) return input == F64 && output == F64 && o->scale == F64;
  if (o->compute == COMPUTE_32I) return input == I8 && output == I32 && o->scale == I32;
  bool is_float = input == F16 || input == BF16 || input == F32;
  return o->compute == COMPUTE_32F && o->scale == F32 && is_float && (output == input || output == F32);
}

static View view_of(const Layout *layout, const void *address, int op) {
  View view = {layout->element, address,    layout->rows,
               layout->columns, layout->ld, .batch_stride = layout->batch_stride};
  return op == OP_T ? transposed(view) : view;
}

static Status check(const Operation *o, const Layout *a, const Layout *b, const Layout *c, const Layout *d) {
  View left = view_of(a, NULL, o->trans_a), right = view_of(b, NULL, o->trans_b);
  REQUIRE(left.rows == d->rows && right.columns == d->columns && left.columns == right.rows, INVALID_VALUE);
  REQUIRE(c->rows == d->rows && c->columns == d->columns && d->batch_count > 0, INVALID_VALUE);
  const Layout *layouts[] = {a, b, c, d};
  for (size_t i = 0; i < COUNT(layouts); i++) {
    REQUIRE(layouts[i]->batch_count == d->batch_count && layouts[i]->batch_stride >= 0, INVALID_VALUE);
  }
  bool has_types = a->element == b->element && c->element == d->element && has_kernel(o, a->element, d->element);
  return has_types ? SUCCESS : NOT_SUPPORTED;
}

EXPORT Status hipblasLtMatmulAlgoGetHeuristic(const Handle *handle, const Operation *o, const Layout *a,
                                              const Layout *b, const Layout *c, const Layout *d,
                                              const uint64_t *workspace, int wanted, Heuristic *results, int *count) {
  REQUIRE(handle && workspace, NOT_INITIALIZED);
  REQUIRE(wanted > 0, INVALID_VALUE);
  Index index = find_index("HIPBLASLT_TENSILE_LIBPATH");
  REQUIRE(index != NO_INDEX, INVALID_VALUE);
  Status status = index == OWN_INDEX ? check(o, a, b, c, d) : NOT_SUPPORTED;
  *count = status == SUCCESS;
  results[0] = (Heuristic){{{ALGORITHM}, *workspace}, .waves = 1};
  return status == NOT_SUPPORTED ? SUCCESS : status;
}

typedef struct {
  View a, b, c, d, bias;
  Number alpha, beta;
  int epilogue, count;
  /* Null in a graph. */
  Handle *handle;
} Task;

static double activate(double x, int epilogue) {
  if (epilogue & GELU) return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
  return epilogue & RELU && x < 0 ? 0 : x;
}

static void run(void *argument) {
  const Task *t = argument;
  Matrix bias = t->epilogue & BIAS ? load(t->bias) : zero_matrix(t->d.rows, 1);
  for (int i = 0; i < t->count; i++) {
    Matrix sum = multiply_add(t->alpha, member_of(t->a, i), member_of(t->b, i), t->beta, member_of(t->c, i));
    for (int64_t at = 0; at < sum.rows * sum.columns; at++) {
      sum.at[at] = activate(creal(sum.at[at] + bias.at[at % sum.rows]), t->epilogue);
    }
    store(member_of(t->d, i), sum);
    free(sum.at);
  }
  free(bias.at);
  if (t->handle) t->handle->running--;
}

EXPORT Status hipblasLtMatmul(Handle *handle, const Operation *o, const void *alpha, const void *a,
                              const Layout *a_layout, const void *b, const Layout *b_layout, const void *beta,
                              const void *c, const Layout *c_layout, void *d, const Layout *d_layout,
                              const Algorithm *algorithm, void *workspace, size_t workspace_size, hipStream_t stream) {
  int device = 0;
  services()->get_device(&device);
  if (handle->device != device) fatal("a hipBLASLt handle of device %d is used on device %d", handle->device, device);
  Status status = check(o, a_layout, b_layout, c_layout, d_layout);
  REQUIRE(status == SUCCESS, status);
  REQUIRE(alpha && beta && c && d && (workspace || !workspace_size), INVALID_VALUE);
  REQUIRE((!algorithm || algorithm->data[0] == ALGORITHM) && (o->bias || !(o->epilogue & BIAS)), INVALID_VALUE);
  Element bias_element = o->bias_type < 0 ? d_layout->element : element_of(o->bias_type);
  REQUIRE(bias_element == d_layout->element || bias_element == o->scale, NOT_SUPPORTED);
  Task task = {view_of(a_layout, a, o->trans_a),
               view_of(b_layout, b, o->trans_b),
               view_of(c_layout, c, OP_N),
               view_of(d_layout, d, OP_N),
               column_vector(bias_element, o->bias, d_layout->rows, 1),
               decode(o->scale, alpha),
               decode(o->scale, beta),
               o->epilogue,
               d_layout->batch_count,
               services()->is_capturing(stream) ? NULL : handle};
  REQUIRE((a && b) || task.alpha == 0 || task.a.columns == 0, INVALID_VALUE);
  if (task.handle && handle->running++ > 0 && handle->stream != stream)
    fatal("a hipBLASLt handle is used on two streams at once, where its kernels may deadlock");
  if (task.handle) handle->stream = stream;
  return services()->submit(stream, run, &task, sizeof task) == hipSuccess ? SUCCESS : EXECUTION_FAILED;
}
