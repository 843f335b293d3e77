/* Handles, tensors, and the operations on their elements. */
#include "libraries/miopen/miopen.h"

EXPORT Status miopenCreateWithStream(Handle **handle, hipStream_t stream) {
  prepare_hipblaslt();
  *handle = duplicate(&(Handle){.stream = stream}, sizeof **handle);
  services()->get_device(&(*handle)->device);
  return SUCCESS;
}

EXPORT Status miopenDestroy(Handle *handle) { return free(handle), SUCCESS; }
EXPORT Status miopenSetStream(Handle *handle, hipStream_t stream) { return handle->stream = stream, SUCCESS; }
EXPORT Status miopenCreateTensorDescriptor(Tensor **tensor) { return *tensor = allocate(sizeof **tensor), SUCCESS; }
EXPORT Status miopenDestroyTensorDescriptor(Tensor *tensor) { return free(tensor), SUCCESS; }

Status submit_task(const Handle *handle, void (*run)(void *), const void *task, size_t size) {
  int device = 0;
  services()->get_device(&device);
  if (device != handle->device) fatal("a MIOpen handle of device %d is used on device %d", handle->device, device);
  return services()->submit(handle->stream, run, task, size) == hipSuccess ? SUCCESS : UNKNOWN_ERROR;
}

EXPORT Status miopenSetTensorDescriptor(Tensor *tensor, unsigned type, int rank, const int *sizes, const int *strides) {
  static const Element elements[] = {F16, F32, [5] = BF16};
  REQUIRE(type < COUNT(elements) && elements[type] && rank > 0 && rank <= MAX_RANK && strides, BAD_PARAMETER);
  *tensor = (Tensor){elements[type], .rank = rank};
  for (int i = 0; i < rank; i++) {
    REQUIRE(sizes[i] > 0 && strides[i] > 0, BAD_PARAMETER);
    tensor->sizes[i] = sizes[i];
    tensor->strides[i] = strides[i];
  }
  return SUCCESS;
}

static int64_t width_of(const Tensor *tensor) {
  if (tensor->rank < 1 || tensor->rank > MAX_RANK) fatal("a MIOpen tensor is used before it is described");
  return tensor->sizes[tensor->rank - 1];
}

int64_t count_of(const Tensor *tensor) {
  int64_t count = 1;
  for (int i = 0; i < tensor->rank; i++) count *= tensor->sizes[i];
  return count;
}

static View row_of(const Tensor *tensor, int64_t row) {
  int last = tensor->rank - 1;
  int64_t offset = 0;
  for (int i = last - 1; i >= 0; row /= tensor->sizes[i--]) offset += row % tensor->sizes[i] * tensor->strides[i];
  const char *start = (const char *)tensor->address + offset * size_of(tensor->element);
  return column_vector(tensor->element, start, tensor->sizes[last], tensor->strides[last]);
}

Number *load_tensor(const Tensor *tensor) {
  int64_t width = width_of(tensor);
  Matrix all = zero_matrix(width, count_of(tensor) / width);
  for (int64_t row = 0; row < all.columns; row++) {
    Matrix loaded = load(row_of(tensor, row));
    memcpy(&AT(all, 0, row), loaded.at, width * sizeof(Number));
    free(loaded.at);
  }
  return all.at;
}

void store_tensor(const Tensor *tensor, Number *values) {
  int64_t width = width_of(tensor);
  for (int64_t row = 0; row < count_of(tensor) / width; row++) {
    store(row_of(tensor, row), (Matrix){width, 1, values + row * width});
  }
}

/* A weighted sum of tensors, which overwrites its last term. */
typedef struct {
  int count;
  Tensor terms[3];
  float scales[3];
  bool skips_zero_terms;
} Sum;

static void run_sum(void *task) {
  const Sum *sum = task;
  const Tensor *result = &sum->terms[sum->count - 1];
  Matrix total = zero_matrix(count_of(result), 1);
  for (int i = 0; i < sum->count; i++) {
    if (sum->skips_zero_terms && sum->scales[i] == 0) continue;
    Number *term = load_tensor(&sum->terms[i]);
    for (int64_t at = 0; at < total.rows; at++) total.at[at] += sum->scales[i] * creal(term[at]);
    free(term);
  }
  store_tensor(result, total.at);
  free(total.at);
}

static Status submit_sum(const Handle *handle, Sum sum) {
  for (const Tensor *term = sum.terms; term < sum.terms + sum.count; term++) {
    bool has_shape = memcmp(term->sizes, sum.terms[0].sizes, sizeof term->sizes) == 0;
    REQUIRE(term->address && has_shape && term->element == sum.terms[0].element, BAD_PARAMETER);
  }
  return submit_task(handle, run_sum, &sum, sizeof sum);
}

EXPORT Status miopenTransformTensor(const Handle *handle, const float *alpha, const Tensor *x, const void *x_data,
                                    const float *beta, const Tensor *y, void *y_data) {
  return submit_sum(handle, (Sum){2, {at_address(x, x_data), at_address(y, y_data)}, {*alpha, *beta}, true});
}

/* Of MIOpen's tensor operations, only the sum of tensors of one shape is simulated. */
EXPORT Status miopenOpTensor(const Handle *handle, int operation, const float *a_scale, const Tensor *a,
                             const void *a_data, const float *b_scale, const Tensor *b, const void *b_data,
                             const float *c_scale, const Tensor *c, void *c_data) {
  REQUIRE(operation == 0, NOT_IMPLEMENTED);
  Sum sum = {
      3, {at_address(a, a_data), at_address(b, b_data), at_address(c, c_data)}, {*a_scale, *b_scale, *c_scale}, false};
  return submit_sum(handle, sum);
}
