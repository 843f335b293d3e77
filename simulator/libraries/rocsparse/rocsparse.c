/* The functions of rocSPARSE that the shim calls, as in rocSPARSE 4. */
#include "libraries/common/matrix.h"

#include <inttypes.h>

typedef enum {
  SUCCESS,
  INVALID_HANDLE,
  NOT_IMPLEMENTED,
  INVALID_POINTER,
  INVALID_SIZE,
  INTERNAL_ERROR = 6,
  INVALID_VALUE
} Status;
enum { PLAIN = 111, TRANSPOSE, CONJUGATE_TRANSPOSE };
enum { BUFFER_SIZE = 1, PREPROCESS, COMPUTE };
enum { CSR_STREAM = 3, VERSION = 400200 };

typedef struct {
  int device;
  hipStream_t stream;
  bool has_device_scalars;
} Handle;

typedef struct {
  int64_t rows, columns;
  View offsets, indices, values;
  int base;
} Csr;

static Element element_of(unsigned type) {
  static const Element elements[] = {[150] = F16, [151] = F32, [152] = F64, [154] = C32,
                                     [155] = C64, [160] = I8,  [162] = I32, [168] = BF16};
  return type < COUNT(elements) ? elements[type] : NO_ELEMENT;
}

static Element index_of(int type) { return type == 2 ? I32 : type == 3 ? I64 : NO_ELEMENT; }

EXPORT Status rocsparse_create_handle(Handle **handle) {
  *handle = allocate(sizeof **handle);
  services()->get_device(&(*handle)->device);
  return SUCCESS;
}

EXPORT Status rocsparse_destroy_handle(Handle *handle) { return free(handle), SUCCESS; }
EXPORT Status rocsparse_destroy_spmat_descr(Csr *matrix) { return free(matrix), SUCCESS; }
EXPORT Status rocsparse_destroy_dnvec_descr(View *vector) { return free(vector), SUCCESS; }
EXPORT Status rocsparse_set_stream(Handle *handle, hipStream_t stream) { return handle->stream = stream, SUCCESS; }
EXPORT Status rocsparse_set_pointer_mode(Handle *handle, int mode) {
  return handle->has_device_scalars = mode, SUCCESS;
}
EXPORT Status rocsparse_get_version(Handle *handle, int *version) {
  return *version = VERSION, handle ? SUCCESS : INVALID_HANDLE;
}

EXPORT Status rocsparse_csr_set_pointers(Csr *matrix, void *offsets, void *indices, void *values) {
  REQUIRE((offsets || !matrix->rows) && ((indices && values) || !matrix->values.rows), INVALID_POINTER);
  matrix->offsets.address = offsets;
  matrix->indices.address = indices;
  matrix->values.address = values;
  return SUCCESS;
}

EXPORT Status rocsparse_create_csr_descr(Csr **made, int64_t rows, int64_t columns, int64_t count, void *offsets,
                                         void *indices, void *values, int offset_type, int index_type, unsigned base,
                                         int type) {
  REQUIRE(rows >= 0 && columns >= 0 && count >= 0, INVALID_SIZE);
  REQUIRE(index_of(offset_type) && index_of(index_type) && base <= 1 && element_of(type), INVALID_VALUE);
  Csr matrix = {rows,
                columns,
                column_vector(index_of(offset_type), NULL, rows ? rows + 1 : 0, 1),
                column_vector(index_of(index_type), NULL, count, 1),
                column_vector(element_of(type), NULL, count, 1),
                (int)base};
  Status status = rocsparse_csr_set_pointers(&matrix, offsets, indices, values);
  if (status == SUCCESS) *made = duplicate(&matrix, sizeof matrix);
  return status;
}

EXPORT Status rocsparse_create_dnvec_descr(View **made, int64_t size, void *values, int type) {
  REQUIRE(size >= 0, INVALID_SIZE);
  REQUIRE(values || !size, INVALID_POINTER);
  REQUIRE(element_of(type), INVALID_VALUE);
  View vector = column_vector(element_of(type), values, size, 1);
  *made = duplicate(&vector, sizeof vector);
  return SUCCESS;
}

typedef struct {
  Csr a;
  View x, y;
  Scalar alpha, beta;
  int operation;
} Task;

static int64_t index_at(Matrix list, int64_t at, int base, int64_t most) {
  int64_t index = (int64_t)creal(list.at[at]) - base;
  if (index < 0 || index > most)
    fatal("a CSR matrix has the index %" PRId64 ", which is out of its range", index + base);
  return index;
}

static void run(void *argument) {
  const Task *t = argument;
  const Csr *a = &t->a;
  Number alpha = value_of(t->alpha), beta = value_of(t->beta);
  Matrix offsets = load(a->offsets), indices = load(a->indices), values = load(a->values), x = load(t->x);
  Matrix y = beta != 0 ? load(t->y) : zero_matrix(t->y.rows, 1);
  for (int64_t i = 0; i < y.rows; i++) y.at[i] = times(beta, y.at[i]);
  for (int64_t row = 0; alpha != 0 && row < a->rows; row++) {
    int64_t end = index_at(offsets, row + 1, a->base, values.rows);
    for (int64_t at = index_at(offsets, row, a->base, end); at < end; at++) {
      int64_t column = index_at(indices, at, a->base, a->columns - 1);
      Number value = times(alpha, t->operation == CONJUGATE_TRANSPOSE ? conj(values.at[at]) : values.at[at]);
      y.at[t->operation == PLAIN ? row : column] += times(value, x.at[t->operation == PLAIN ? column : row]);
    }
  }
  store(t->y, y);
  Matrix used[] = {offsets, indices, values, x, y};
  for (size_t i = 0; i < COUNT(used); i++) free(used[i].at);
}

EXPORT Status rocsparse_spmv(const Handle *handle, int operation, const void *alpha, const Csr *a, const View *x,
                             const void *beta, const View *y, int compute, int algorithm, int stage, size_t *size,
                             void *buffer) {
  REQUIRE(handle, INVALID_HANDLE);
  REQUIRE(alpha && a && x && beta && y && (size || buffer), INVALID_POINTER);
  REQUIRE(operation >= PLAIN && operation <= CONJUGATE_TRANSPOSE && element_of(compute), INVALID_VALUE);
  REQUIRE(stage >= BUFFER_SIZE && stage <= COMPUTE, INVALID_VALUE);
  REQUIRE(algorithm == CSR_STREAM && a->offsets.element >= a->indices.element, NOT_IMPLEMENTED);
  int device = 0;
  services()->get_device(&device);
  if (device != handle->device) fatal("a rocSPARSE handle of device %d is used on device %d", handle->device, device);
  if (stage == BUFFER_SIZE && size) *size = 0;
  if (stage != COMPUTE) return SUCCESS;
  Task task = {*a,
               *x,
               *y,
               scalar_at(element_of(compute), alpha, handle->has_device_scalars),
               scalar_at(element_of(compute), beta, handle->has_device_scalars),
               operation};
  /* The vectors' own sizes are not looked at. */
  task.x.rows = operation == PLAIN ? a->columns : a->rows;
  task.y.rows = operation == PLAIN ? a->rows : a->columns;
  return services()->submit(handle->stream, run, &task, sizeof task) == hipSuccess ? SUCCESS : INTERNAL_ERROR;
}
