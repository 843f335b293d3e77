#include "libraries/cudnn/graph.h"

#include "libraries/cudnn/launch.h"

#include <math.h>

/* An attribute that is not in the list is refused, unless it is zero, which is how front ends spell "none". */
static cudnnStatus_t allow(const Backend *d, const int *names, size_t count) {
  for (const Attribute *a = d->attributes; a; a = a->next) {
    bool is_allowed = a->count <= 1 && integer_of(d, a->name, 0, 0) == 0;
    for (size_t i = 0; i < count; i++) is_allowed |= names[i] == a->name;
    if (!is_allowed) return UNSUPPORTED("%s", attribute_name(a->name));
  }
  return CUDNN_STATUS_SUCCESS;
}
#define ALLOW(...) TRY(allow(d, (const int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__}))))

static cudnnStatus_t read_list(const Backend *d, int name, int64_t count, int list[MAX_RANK]) {
  REQUIRE(count > 0 && length_of(d, name) == count);
  REQUIRE_OR(NOT_SUPPORTED, count <= MAX_RANK);
  for (int i = 0; i < count; i++) {
    int64_t number = integer_of(d, name, i, 0);
    if (!fits_int(number)) return UNSUPPORTED("in cuDNN, a size or stride beyond 32 bits");
    list[i] = (int)number;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t read_value(const Backend *d, Value *value) {
  REQUIRE(d && length_of(d, ATTR(TENSOR_UNIQUE_ID)));
  ALLOW(ATTR(TENSOR_UNIQUE_ID), ATTR(TENSOR_DATA_TYPE), ATTR(TENSOR_DIMENSIONS), ATTR(TENSOR_STRIDES),
        ATTR(TENSOR_BYTE_ALIGNMENT), ATTR(TENSOR_IS_VIRTUAL), ATTR(TENSOR_VECTOR_COUNT),
        ATTR(TENSOR_VECTORIZED_DIMENSION));
  if (integer_of(d, ATTR(TENSOR_VECTOR_COUNT), 0, 1) > 1) return UNSUPPORTED("a vectorised tensor");
  int sizes[MAX_RANK] = {0}, strides[MAX_RANK] = {0}, rank = (int)length_of(d, ATTR(TENSOR_DIMENSIONS));
  TRY(read_list(d, ATTR(TENSOR_DIMENSIONS), rank, sizes));
  TRY(read_list(d, ATTR(TENSOR_STRIDES), rank, strides));
  for (int i = 0; i < rank; i++) strides[i] = sizes[i] == 1 && !strides[i] ? 1 : strides[i];
  *value = (Value){.id = integer_of(d, ATTR(TENSOR_UNIQUE_ID), 0, 0), integer_of(d, ATTR(TENSOR_IS_VIRTUAL), 0, 0), 0};
  int type = (int)integer_of(d, ATTR(TENSOR_DATA_TYPE), 0, -1);
  return do_cudnnSetTensorNdDescriptor(&value->tensor, type, rank, sizes, strides);
}

cudnnStatus_t read_convolution(const Backend *d, Convolution *c) {
  REQUIRE(d);
  int pads[MAX_RANK] = {0}, later_pads[MAX_RANK] = {0}, strides[MAX_RANK] = {0}, dilations[MAX_RANK] = {0};
  int64_t rank = integer_of(d, ATTR(CONVOLUTION_SPATIAL_DIMS), 0, 0);
  TRY(read_list(d, ATTR(CONVOLUTION_PRE_PADDINGS), rank, pads));
  TRY(read_list(d, ATTR(CONVOLUTION_POST_PADDINGS), rank, later_pads));
  TRY(read_list(d, ATTR(CONVOLUTION_FILTER_STRIDES), rank, strides));
  TRY(read_list(d, ATTR(CONVOLUTION_DILATIONS), rank, dilations));
  if (memcmp(pads, later_pads, sizeof pads) != 0) return UNSUPPORTED("a convolution with more padding on one side");
  *c = (Convolution){.groups = 1};
  return do_cudnnSetConvolutionNdDescriptor(c, (int)rank, pads, strides, dilations,
                                            (int)integer_of(d, ATTR(CONVOLUTION_CONV_MODE), 0, -1),
                                            (int)integer_of(d, ATTR(CONVOLUTION_COMP_TYPE), 0, -1));
}

static const Pair operators[] = {
    {CUDNN_POINTWISE_IDENTITY, IDENTITY}, {CUDNN_POINTWISE_ADD, ADD},     {CUDNN_POINTWISE_SUB, SUBTRACT},
    {CUDNN_POINTWISE_MUL, MULTIPLY},      {CUDNN_POINTWISE_MIN, MINIMUM}, {CUDNN_POINTWISE_MAX, MAXIMUM},
    {CUDNN_POINTWISE_RELU_FWD, RELU},     {CUDNN_POINTWISE_ELU_FWD, ELU}, {CUDNN_POINTWISE_SIGMOID_FWD, SIGMOID},
    {CUDNN_POINTWISE_TANH_FWD, TANH},
};

cudnnStatus_t read_pointwise(const Backend *d, Pointwise *p) {
  int mode = (int)integer_of(d, ATTR(POINTWISE_MODE), 0, -1), op = MAP(operators, mode);
  REQUIRE(IS_MEMBER(cudnnPointwiseMode_t, mode));
  if (op == UNMAPPED) return UNSUPPORTED("%s", release_constant_name("cudnnPointwiseMode_t", mode));
  *p = (Pointwise){op, .lower = real_of(d, ATTR(POINTWISE_RELU_LOWER_CLIP), 0),
                   real_of(d, ATTR(POINTWISE_RELU_UPPER_CLIP), INFINITY),
                   op == ELU ? real_of(d, ATTR(POINTWISE_ELU_ALPHA), 1)
                             : real_of(d, ATTR(POINTWISE_RELU_LOWER_CLIP_SLOPE), 0)};
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t read_operand(const Backend *d, int name, Graph *g, int *index) {
  Value *fresh = &g->values[g->value_count];
  TRY(read_value(part_of(d, name, CUDNN_BACKEND_TENSOR_DESCRIPTOR), fresh));
  TRY(check_floats(fresh->tensor.type));
  for (*index = 0; g->values[*index].id != fresh->id;) ++*index;
  REQUIRE(have_one_shape(&g->values[*index].tensor, &fresh->tensor));
  g->value_count += *index == g->value_count;
  return CUDNN_STATUS_SUCCESS;
}

static const struct {
  int kind;
  Role result;
  int operands[ROLE_COUNT], convolution, alpha, beta;
} convolutions[] = {
#define ROW(KIND, result, NAME, x, w, y)                                                                               \
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_##KIND##_DESCRIPTOR,                                                            \
   result,                                                                                                             \
   {ATTR(OPERATION_CONVOLUTION_##NAME##_##x), ATTR(OPERATION_CONVOLUTION_##NAME##_##w),                                \
    ATTR(OPERATION_CONVOLUTION_##NAME##_##y)},                                                                         \
   ATTR(OPERATION_CONVOLUTION_##NAME##_CONV_DESC),                                                                     \
   ATTR(OPERATION_CONVOLUTION_##NAME##_ALPHA),                                                                         \
   ATTR(OPERATION_CONVOLUTION_##NAME##_BETA)}
    ROW(FORWARD, Y, FORWARD, X, W, Y),
    ROW(BACKWARD_DATA, X, BWD_DATA, DX, W, DY),
    ROW(BACKWARD_FILTER, W, BWD_FILTER, X, DW, DY),
};

/* The layout that most of the tensors already have. */
static cudnnTensorFormat_t format_of(const Tensor tensors[ROLE_COUNT]) {
  int votes = 0;
  for (Role role = 0; role < ROLE_COUNT; role++)
    votes += is_packed(&tensors[role], CUDNN_TENSOR_NHWC) - is_packed(&tensors[role], CUDNN_TENSOR_NCHW);
  return votes > 0 ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
}

static cudnnStatus_t read_convolving(const Backend *d, size_t row, Graph *g, Operation *o) {
  *o = (Operation){true, .result = convolutions[row].result, .alpha = real_of(d, convolutions[row].alpha, 1),
                   real_of(d, convolutions[row].beta, 0)};
  Problem *p = &o->problem;
  TRY(read_convolution(part_of(d, convolutions[row].convolution, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR),
                       &p->convolution));
  for (Role role = 0; role < ROLE_COUNT; role++)
    TRY(read_operand(d, convolutions[row].operands[role], g, &o->operands[role]));
  /* MIOpen's result has the type of its inputs, and nobody sees that of a virtual one. */
  Value *result = &g->values[o->operands[o->result]];
  if (result->is_virtual) result->tensor.type = g->values[o->operands[o->result == W ? X : W]].tensor.type;
  for (Role role = 0; role < ROLE_COUNT; role++) p->tensors[role] = g->values[o->operands[role]].tensor;
  REQUIRE(p->tensors[W].rank > SPACE);
  p->convolution.groups = p->tensors[X].sizes[CHANNELS] / p->tensors[W].sizes[CHANNELS];
  p->result = o->result;
  p->format = format_of(p->tensors);
  return problem_check(p);
}

static bool can_broadcast(const Tensor *from, const Tensor *to) {
  for (int i = 0; i < to->rank; i++) {
    if (from->sizes[i] != 1 && from->sizes[i] != to->sizes[i]) return false;
  }
  return from->rank == to->rank;
}

static cudnnStatus_t read_combining(const Backend *d, Graph *g, Operation *o) {
  *o = (Operation){false, {[W] = -1}, .result = Y};
  Pointwise *p = &o->pointwise;
  TRY(read_pointwise(part_of(d, ATTR(OPERATION_POINTWISE_PW_DESCRIPTOR), CUDNN_BACKEND_POINTWISE_DESCRIPTOR), p));
  TRY(read_operand(d, ATTR(OPERATION_POINTWISE_XDESC), g, &o->operands[X]));
  TRY(read_operand(d, ATTR(OPERATION_POINTWISE_YDESC), g, &o->operands[Y]));
  p->a_scale = real_of(d, ATTR(OPERATION_POINTWISE_ALPHA1), 1);
  if (p->op >= ADD && p->op <= MAXIMUM) {
    TRY(read_operand(d, ATTR(OPERATION_POINTWISE_BDESC), g, &o->operands[W]));
    p->b_scale = real_of(d, ATTR(OPERATION_POINTWISE_ALPHA2), 1);
  }
  for (Role role = X; role < Y; role++)
    REQUIRE(o->operands[role] < 0 ||
            can_broadcast(&g->values[o->operands[role]].tensor, &g->values[o->operands[Y]].tensor));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t read_operation(const Backend *d, Graph *g) {
  if (g->operation_count == MAX_OPERATIONS) return UNSUPPORTED("a graph of over %d operations", MAX_OPERATIONS);
  Operation *o = &g->operations[g->operation_count++];
  for (size_t row = 0; row < COUNT_OF(convolutions); row++) {
    if (convolutions[row].kind == d->kind) return read_convolving(d, row, g, o);
  }
  REQUIRE(d->kind == CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  return read_combining(d, g, o);
}

static bool reads_result_of(const Operation *reader, const Operation *writer) {
  for (Role role = 0; role < ROLE_COUNT; role++) {
    if (role != reader->result && reader->operands[role] == writer->operands[writer->result]) return true;
  }
  return false;
}

/* Among the operations from `first` on. */
static bool must_wait(const Graph *g, int first, int index) {
  for (int other = first; other < g->operation_count; other++) {
    if (other != index && reads_result_of(&g->operations[index], &g->operations[other])) return true;
  }
  return false;
}

static cudnnStatus_t put_in_order(Graph *g) {
  for (int done = 0; done < g->operation_count; done++) {
    int next = done;
    while (next < g->operation_count && must_wait(g, done, next)) next++;
    REQUIRE(next < g->operation_count);
    Operation ready = g->operations[next];
    g->operations[next] = g->operations[done];
    g->operations[done] = ready;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t read_graph(const Backend *d, Graph *g) {
  const Attribute *operations = attribute_of(d, ATTR(OPERATIONGRAPH_OPS));
  REQUIRE(operations && operations->type == CUDNN_TYPE_BACKEND_DESCRIPTOR && operations->count > 0);
  ALLOW(ATTR(OPERATIONGRAPH_OPS), ATTR(OPERATIONGRAPH_HANDLE), ATTR(OPERATIONGRAPH_ENGINE_GLOBAL_COUNT));
  g->operation_count = g->value_count = 0;
  g->virtual_size = 0;
  for (int64_t i = 0; i < operations->count; i++) TRY(read_operation(pointer_of(d, operations->name, i), g));
  for (Value *v = g->values; v < g->values + g->value_count; v++) {
    if (v->is_virtual) v->offset = reserve(&g->virtual_size, span_in_bytes(&v->tensor));
  }
  for (const Operation *o = g->operations; o < g->operations + g->operation_count; o++) {
    for (Role role = 0; o->is_convolution && role < ROLE_COUNT; role++) {
      // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a convolution has every operand
      if (o->problem.tensors[role].type != g->values[o->operands[role]].tensor.type)
        return UNSUPPORTED("a graph that changes the type of a tensor between two convolutions");
    }
  }
  return put_in_order(g);
}
