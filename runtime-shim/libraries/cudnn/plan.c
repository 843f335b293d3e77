#include "libraries/cudnn/plan.h"

static const Pair types[] = {
    {CUDNN_DATA_FLOAT, miopenFloat}, {CUDNN_DATA_HALF, miopenHalf}, {CUDNN_DATA_BFLOAT16, miopenBFloat16}};

#define DIRECTION(Name, first, second)                                                                                 \
  (Direction) {                                                                                                        \
    first, second, rocm.miopenConvolution##Name##GetWorkSpaceSize, rocm.miopenFindConvolution##Name##Algorithm,        \
        rocm.miopenConvolution##Name##GetSolution, rocm.miopenConvolution##Name##Immediate                             \
  }

Direction direction_of(Role result) {
  if (result == Y) return DIRECTION(Forward, W, X);
  return result == X ? DIRECTION(BackwardData, Y, W) : DIRECTION(BackwardWeights, Y, X);
}

static cudnnStatus_t describe(void **made, Tensor t) {
  TRY(MIOPEN(CreateTensorDescriptor, made));
  return MIOPEN(SetTensorDescriptor, *made, MAP(types, t.type), t.rank, t.sizes, t.strides);
}

static cudnnStatus_t make_operand(Operand *operand, const Tensor *given, cudnnTensorFormat_t format) {
  Tensor wanted = packed(*given, format);
  operand->packed_size = span_in_bytes(&wanted);
  operand->is_packed = is_packed(given, format);
  for (int i = 0; i < given->rank; i++) {
    if (given->strides[i] < 0) return UNSUPPORTED("a convolution with a negative stride");
  }
  if (!operand->is_packed) TRY(describe(&operand->given, *given));
  return describe(&operand->packed, wanted);
}

/* All that MIOpen is told of a convolution. It holds only ints, so it has no padding. */
typedef struct {
  int type, format, x[MAX_RANK], w[MAX_RANK], pads[MAX_RANK], strides[MAX_RANK], dilations[MAX_RANK], groups;
  int result, is_deterministic;
} Key;

typedef struct Choice {
  Key key;
  bool was_searched;
  miopenConvSolution_t solution;
} Choice;

/* A prime, for the hash. */
#define CHOICES 1021

static Key key_of(const Problem *problem) {
  const Tensor *x = &problem->tensors[X];
  const Convolution *c = &problem->convolution;
  Key key = {x->type, problem->format, .groups = c->groups, (int)problem->result, problem->is_deterministic};
  memcpy(key.x, x->sizes, x->rank * sizeof(int));
  memcpy(key.w, problem->tensors[W].sizes, x->rank * sizeof(int));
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
    Direction d = direction_of(p->result);
    TRY(from_miopen(d.solution(handle->miopen, p->operands[d.first].packed, p->operands[d.second].packed,
                               p->convolution, p->operands[p->result].packed, 1, &found, &fresh.solution)));
    if (!found) return UNSUPPORTED("a convolution for which MIOpen has no kernel on this GPU");
    *choice = fresh;
  }
  p->solution = choice->solution;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t plan_open(Plan *p, cudnnHandle_t handle, const Problem *problem, Effort effort) {
  const Convolution *c = &problem->convolution;
  const Tensor *result = &problem->tensors[problem->result];
  *p = (Plan){.result = problem->result};
  TRY(use_stream(handle));
  for (Role role = 0; role < ROLE_COUNT; role++)
    TRY(make_operand(&p->operands[role], &problem->tensors[role], problem->format));
  int count = count_of(result);
  TRY(describe(&p->flat_result, (Tensor){result->type, 4, {1, 1, 1, count}, {count, count, count, 1}}));
  TRY(MIOPEN(CreateConvolutionDescriptor, &p->convolution));
  TRY(MIOPEN(InitConvolutionNdDescriptor, p->convolution, c->rank, c->pads, c->strides, c->dilations,
             miopenConvolution));
  TRY(MIOPEN(SetConvolutionGroupCount, p->convolution, c->groups));
  if (problem->is_deterministic)
    TRY(MIOPEN(SetConvolutionAttribute, p->convolution, MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC, 1));
  return choose(p, handle, key_of(problem), effort);
}

static void destroy_tensor(void *tensor) {
  if (tensor) rocm.miopenDestroyTensorDescriptor(tensor);
}

void plan_close(Plan *p) {
  for (Role role = 0; role < ROLE_COUNT; role++) {
    destroy_tensor(p->operands[role].given);
    destroy_tensor(p->operands[role].packed);
  }
  destroy_tensor(p->flat_result);
  if (p->convolution) rocm.miopenDestroyConvolutionDescriptor(p->convolution);
}
