#include "libraries/cudnn/plan.h"

static const Pair types[] = {
    {CUDNN_DATA_FLOAT, miopenFloat}, {CUDNN_DATA_HALF, miopenHalf}, {CUDNN_DATA_BFLOAT16, miopenBFloat16}};

static cudnnStatus_t check(const Tensor *x, const Filter *w, const Convolution *c, const Tensor *y) {
  int sizes[MAX_RANK] = {0};
  TRY(output_sizes(c, x, w, sizes));
  REQUIRE(y && y->rank == x->rank && memcmp(sizes, y->sizes, sizeof sizes) == 0 && sizes[CHANNELS] % c->groups == 0);
  REQUIRE(x->type == w->tensor.type);
  if (c->rank != 2 && c->rank != 3) return UNSUPPORTED("a convolution in %d dimensions", c->rank);
  /* MIOpen always sums in single precision. */
  bool has_compute = c->compute == CUDNN_DATA_FLOAT || (c->compute == CUDNN_DATA_HALF && x->type == CUDNN_DATA_HALF);
  if (MAP(types, x->type) != UNMAPPED && y->type == x->type && has_compute) return CUDNN_STATUS_SUCCESS;
  return UNSUPPORTED("a convolution of the type %d into %d with compute type %d", x->type, y->type, c->compute);
}

static cudnnStatus_t describe(void **made, Tensor t) {
  TRY(MIOPEN(CreateTensorDescriptor, made));
  return MIOPEN(SetTensorDescriptor, *made, MAP(types, t.type), t.rank, t.sizes, t.strides);
}

static cudnnStatus_t make_operand(Operand *operand, const Tensor *given, cudnnTensorFormat_t format) {
  Tensor wanted = packed(*given, format);
  operand->packed_size = span_in_bytes(&wanted);
  operand->is_packed = true;
  for (int i = 0; i < given->rank; i++) {
    if (given->strides[i] < 0) return UNSUPPORTED("a convolution with a negative stride");
    operand->is_packed &= given->sizes[i] == 1 || given->strides[i] == wanted.strides[i];
  }
  if (!operand->is_packed) TRY(describe(&operand->given, *given));
  return describe(&operand->packed, wanted);
}

/* All that MIOpen is told of a convolution. It holds only ints, so it has no padding. */
typedef struct {
  int type, format, x[MAX_RANK], w[MAX_RANK], pads[MAX_RANK], strides[MAX_RANK], dilations[MAX_RANK], groups;
} Key;

typedef struct Choice {
  Key key;
  bool was_searched;
  miopenConvSolution_t solution;
} Choice;

/* A prime, for the hash. */
#define CHOICES 1021

static Key key_of(const Tensor *x, const Filter *w, const Convolution *c) {
  Key key = {.type = x->type, .format = w->format, .groups = c->groups};
  memcpy(key.x, x->sizes, x->rank * sizeof(int));
  memcpy(key.w, w->tensor.sizes, x->rank * sizeof(int));
  memcpy(key.pads, c->pads, c->rank * sizeof(int));
  memcpy(key.strides, c->strides, c->rank * sizeof(int));
  memcpy(key.dilations, c->dilations, c->rank * sizeof(int));
  return key;
}

static size_t slot_of(const Key *key) {
  uint32_t hash = 0;
  for (size_t i = 0; i < sizeof *key; i++) hash = hash * 31 + ((const uint8_t *)key)[i];
  return hash % CHOICES;
}

/* Asking MIOpen reads its databases and tries every solver, so the answers are cached. */
static cudnnStatus_t choose(Plan *p, cudnnHandle_t handle, Key key, Effort effort) {
  if (!handle->choices) handle->choices = calloc(CHOICES, sizeof(Choice));
  REQUIRE_OR(STATUS(ALLOC_FAILED), handle->choices);
  Choice *choice = &handle->choices[slot_of(&key)];
  if (memcmp(&choice->key, &key, sizeof key) != 0 || (effort == SEARCH && !choice->was_searched)) {
    Choice fresh = {.key = key, .was_searched = effort == SEARCH && plan_search(handle, p)};
    size_t found = 0;
    TRY(MIOPEN(ConvolutionForwardGetSolution, handle->miopen, p->w.packed, p->x.packed, p->convolution, p->y.packed, 1,
               &found, &fresh.solution));
    if (!found) return UNSUPPORTED("a convolution for which MIOpen has no kernel on this GPU");
    *choice = fresh;
  }
  p->solution = choice->solution;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t plan_open(Plan *p, cudnnHandle_t handle, const Tensor *x, const Filter *w, const Convolution *c,
                        const Tensor *y, Effort effort) {
  *p = (Plan){0};
  TRY(check(x, w, c, y));
  TRY(use_stream(handle));
  TRY(make_operand(&p->x, x, w->format));
  TRY(make_operand(&p->w, &w->tensor, w->format));
  TRY(make_operand(&p->y, y, w->format));
  int count = (int)(p->y.packed_size / element_size(y->type));
  TRY(describe(&p->flat_y, (Tensor){y->type, 4, {1, 1, 1, count}, {count, count, count, 1}}));
  TRY(MIOPEN(CreateConvolutionDescriptor, &p->convolution));
  TRY(MIOPEN(InitConvolutionNdDescriptor, p->convolution, c->rank, c->pads, c->strides, c->dilations,
             miopenConvolution));
  TRY(MIOPEN(SetConvolutionGroupCount, p->convolution, c->groups));
  return choose(p, handle, key_of(x, w, c), effort);
}

void plan_close(Plan *p) {
  void *tensors[] = {p->x.given, p->x.packed, p->w.packed, p->y.given, p->y.packed, p->flat_y};
  for (size_t i = 0; i < COUNT_OF(tensors); i++) {
    if (tensors[i]) rocm.miopenDestroyTensorDescriptor(tensors[i]);
  }
  if (p->convolution) rocm.miopenDestroyConvolutionDescriptor(p->convolution);
}
