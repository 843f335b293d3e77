/* The descriptors of a recurrent network, of its data and of its dropout, and the places of its weights. */
#include "libraries/cudnn/rnn.h"

#include <math.h>

#define STATE_WORDS 4

cudnnStatus_t do_cudnnCreateDropoutDescriptor(DropoutSettings **d) {
  REQUIRE(d);
  *d = calloc(1, sizeof **d);
  return *d ? CUDNN_STATUS_SUCCESS : STATUS(ALLOC_FAILED);
}

cudnnStatus_t do_cudnnDestroyDropoutDescriptor(DropoutSettings *d) {
  free(d);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnDropoutGetStatesSize(cudnnHandle_t handle, size_t *size) {
  REQUIRE(handle && size);
  *size = STATE_WORDS * sizeof(uint32_t);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnRestoreDropoutDescriptor(DropoutSettings *d, cudnnHandle_t handle, float probability, void *state,
                                               size_t size, UNUSED unsigned long long seed) {
  REQUIRE(d && handle && probability >= 0 && probability <= 1 && (!state || size >= STATE_WORDS * sizeof(uint32_t)));
  *d = (DropoutSettings){probability, state ? state : d->state};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetDropoutDescriptor(DropoutSettings *d, cudnnHandle_t handle, float probability, void *state,
                                           size_t size, unsigned long long seed) {
  TRY(do_cudnnRestoreDropoutDescriptor(d, handle, probability, state, size, seed));
  return upload(handle, state, (uint64_t[]){seed, 0}, state ? STATE_WORDS : 0);
}

CREATE_AND_DESTROY(RNN, 0)

/* The algorithm and the math type only choose among NVIDIA's kernels, and the flags allow padding, which always works.
 */
cudnnStatus_t do_cudnnSetRNNDescriptor_v8(RNN *r, cudnnRNNAlgo_t algorithm, cudnnRNNMode_t cell,
                                          cudnnRNNBiasMode_t bias_mode, cudnnDirectionMode_t direction,
                                          cudnnRNNInputMode_t input_mode, cudnnDataType_t type, cudnnDataType_t compute,
                                          cudnnMathType_t math, int32_t input, int32_t hidden, int32_t width,
                                          int32_t layers, DropoutSettings *dropout, UNUSED uint32_t flags) {
  REQUIRE(r && IS_MEMBER(cudnnRNNAlgo_t, algorithm) && IS_MEMBER(cudnnRNNMode_t, cell) &&
          IS_MEMBER(cudnnMathType_t, math));
  REQUIRE(IS_MEMBER(cudnnRNNBiasMode_t, bias_mode) && IS_MEMBER(cudnnDirectionMode_t, direction));
  REQUIRE(input > 0 && hidden > 0 && layers > 0 && width > 0 && width <= hidden);
  REQUIRE_OR(NOT_SUPPORTED,
             (cell == CUDNN_LSTM || width == hidden) && (compute == type || compute == scalar_type(type)));
  TRY(check_floats(type));
  if (input_mode != CUDNN_LINEAR_INPUT) return UNSUPPORTED("CUDNN_SKIP_INPUT");
  int gates = cell == CUDNN_LSTM ? 4 : cell == CUDNN_GRU ? 3 : 1, directions = direction == CUDNN_BIDIRECTIONAL ? 2 : 1;
  REQUIRE_OR(NOT_SUPPORTED,
             fits_int((int64_t)gates * hidden * (input > 2 * (int64_t)width ? input : 2 * (int64_t)width)));
  *r = (RNN){type,       cell,  gates,  bias_mode, layers,
             directions, input, hidden, width,     dropout ? *dropout : (DropoutSettings){0}};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnCreateRNNDataDescriptor(RNNData **d) {
  REQUIRE(d);
  *d = calloc(1, sizeof **d);
  return *d ? CUDNN_STATUS_SUCCESS : STATUS(ALLOC_FAILED);
}

cudnnStatus_t do_cudnnDestroyRNNDataDescriptor(RNNData *d) {
  if (d) free(d->lengths);
  free(d);
  return CUDNN_STATUS_SUCCESS;
}

static double number_at(const void *address, cudnnDataType_t type) {
  if (type == CUDNN_DATA_FLOAT || type == CUDNN_DATA_DOUBLE) return scalar_at(address, type);
  uint32_t bits = *(const uint16_t *)address;
  int fraction_bits = type == CUDNN_DATA_HALF ? 10 : 7, highest = (1 << (15 - fraction_bits)) - 1;
  int exponent = (int)(bits >> fraction_bits) & highest, fraction = (int)bits & ((1 << fraction_bits) - 1);
  double size =
      ldexp(exponent ? fraction + (1 << fraction_bits) : 2 * fraction, exponent - highest / 2 - fraction_bits);
  if (exponent == highest) size = fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

cudnnStatus_t do_cudnnSetRNNDataDescriptor(RNNData *d, cudnnDataType_t type, cudnnRNNDataLayout_t layout, int steps,
                                           int batch, int width, const int *lengths, void *padding) {
  REQUIRE(d && lengths && steps > 0 && batch > 0 && width > 0 && IS_MEMBER(cudnnRNNDataLayout_t, layout));
  TRY(check_floats(type));
  REQUIRE_OR(NOT_SUPPORTED, fits_int((int64_t)steps * batch));
  for (int i = 0; i < batch; i++)
    REQUIRE(lengths[i] >= 0 && lengths[i] <= (layout == PACKED && i > 0 ? lengths[i - 1] : steps));
  int *table = calloc((size_t)batch + steps, sizeof(int));
  REQUIRE_OR(STATUS(ALLOC_FAILED), table);
  memcpy(table, lengths, batch * sizeof(int));
  for (int step = 1, *starts = table + batch, active = batch; step < steps; step++) {
    while (active > 0 && lengths[active - 1] < step) active--;
    starts[step] = starts[step - 1] + active;
  }
  free(d->lengths);
  *d = (RNNData){type, layout, steps, batch, width, padding != NULL, padding ? number_at(padding, type) : 0, table};
  return CUDNN_STATUS_SUCCESS;
}

static int64_t rows_of(const RNN *r) { return (int64_t)r->gates * r->hidden; }
static bool has_input_bias(const RNN *r) {
  return r->bias_mode == CUDNN_RNN_DOUBLE_BIAS || r->bias_mode == CUDNN_RNN_SINGLE_INP_BIAS;
}
static bool has_recurrent_bias(const RNN *r) {
  return r->bias_mode == CUDNN_RNN_DOUBLE_BIAS || r->bias_mode == CUDNN_RNN_SINGLE_REC_BIAS;
}

/* As in cuDNN, which JAX relies on, the matrices of all passes come before the biases. Both count elements. */
static int64_t matrices_before(const RNN *r, int pass) {
  int first_layer = pass < r->directions ? pass : r->directions;
  int64_t inputs = (int64_t)first_layer * r->input + (int64_t)(pass - first_layer) * r->directions * r->width;
  return rows_of(r) * (inputs + (int64_t)pass * r->width) +
         (is_projected(r) ? (int64_t)pass * r->width * r->hidden : 0);
}

static int64_t biases_before(const RNN *r, int pass) {
  return matrices_before(r, r->layers * r->directions) +
         rows_of(r) * pass * (has_input_bias(r) + has_recurrent_bias(r));
}

size_t weights_size(const RNN *r) { return biases_before(r, r->layers * r->directions) * element_size(r->type); }

Weights weights_of(const RNN *r, const void *space, int pass) {
  Array all = array_at(space, r->type), none = array_at(NULL, r->type);
  Array input = advanced(all, matrices_before(r, pass)), recurrent = advanced(input, rows_of(r) * input_width(r, pass));
  Array bias = advanced(all, biases_before(r, pass));
  return (Weights){input, recurrent, is_projected(r) ? advanced(recurrent, rows_of(r) * r->width) : none,
                   has_input_bias(r) ? bias : none,
                   has_recurrent_bias(r) ? advanced(bias, has_input_bias(r) * rows_of(r)) : none};
}

cudnnStatus_t do_cudnnGetRNNWeightSpaceSize(cudnnHandle_t handle, RNN *r, size_t *size) {
  REQUIRE(handle && r && r->layers && size);
  *size = weights_size(r);
  return CUDNN_STATUS_SUCCESS;
}

/* The `index`th of the matrices that start at `first`. One that does not exist has no dimensions. */
static void tell(Array first, int index, int rows, int columns, Tensor *descriptor, void **address) {
  Tensor matrix = packed((Tensor){first.type, 3, .sizes = {1, rows, columns}}, CUDNN_TENSOR_NCHW);
  if (descriptor) *descriptor = first.at ? matrix : (Tensor){0};
  if (address) *address = advanced(first, (int64_t)index * rows * columns).at;
}

/* The gates' matrices for the input are numbered first, then those for the state, and then the projection. */
cudnnStatus_t do_cudnnGetRNNWeightParams(cudnnHandle_t handle, RNN *r, int32_t pass, size_t size, const void *space,
                                         int32_t number, Tensor *matrix, void **matrix_address, Tensor *bias,
                                         void **bias_address) {
  REQUIRE(handle && r && space && pass >= 0 && pass < r->layers * r->directions && size >= weights_size(r));
  REQUIRE(number >= 0 && number < 2 * r->gates + (r->cell == CUDNN_LSTM));
  Weights w = weights_of(r, space, pass);
  int kind = number / r->gates, gate = number % r->gates;
  if (kind == 0) tell(w.input, gate, r->hidden, input_width(r, pass), matrix, matrix_address);
  if (kind == 1) tell(w.recurrent, gate, r->hidden, r->width, matrix, matrix_address);
  if (kind == 2) tell(w.projection, 0, r->width, r->hidden, matrix, matrix_address);
  tell(kind == 0 ? w.input_bias : kind == 1 ? w.recurrent_bias : (Array){0}, gate, r->hidden, 1, bias, bias_address);
  return CUDNN_STATUS_SUCCESS;
}
