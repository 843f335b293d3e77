#include "libraries/miopen/miopen.h"

/* A 2D convolution is computed as a 3D one whose first spatial dimension has a size of one. */
enum { SPACE = 3, SOLUTION = 85, WORKSPACE_SIZE = 64, MEASURED_TIME = 1, GUESSED_TIME = 10 };

typedef struct {
  int rank, groups, pads[SPACE], strides[SPACE], dilations[SPACE];
} Convolution;

/* A convolution's tensors, or their gradients. Any one of them may be the result. */
enum { X, W, Y, OPERANDS };

typedef struct {
  float time;
  size_t workspace_size;
  uint64_t id;
  int algorithm;
} Solution;

EXPORT Status miopenCreateConvolutionDescriptor(Convolution **c) { return *c = allocate(sizeof **c), SUCCESS; }
EXPORT Status miopenDestroyConvolutionDescriptor(Convolution *c) { return free(c), SUCCESS; }
EXPORT Status miopenSetConvolutionGroupCount(Convolution *c, int groups) { return c->groups = groups, SUCCESS; }

/* The attribute is whether it must be deterministic, which ours always is. */
EXPORT Status miopenSetConvolutionAttribute(Convolution *c, int attribute, int value) {
  return c && attribute == 1 && (value == 0 || value == 1) ? SUCCESS : BAD_PARAMETER;
}

EXPORT Status miopenInitConvolutionNdDescriptor(Convolution *c, int rank, const int *pads, const int *strides,
                                                const int *dilations, int mode) {
  REQUIRE((rank == 2 || rank == SPACE) && mode == 0, NOT_IMPLEMENTED);
  *c = (Convolution){rank, 1, {0}, {1}, {1}};
  for (int i = 0; i < rank; i++) {
    REQUIRE(pads[i] >= 0 && strides[i] > 0 && dilations[i] > 0, BAD_PARAMETER);
    c->pads[SPACE - rank + i] = pads[i];
    c->strides[SPACE - rank + i] = strides[i];
    c->dilations[SPACE - rank + i] = dilations[i];
  }
  return SUCCESS;
}

static int extent(const Tensor *t, int axis) {
  return t->rank + axis >= MAX_RANK ? t->sizes[t->rank - SPACE + axis] : 1;
}
static int64_t volume(const Tensor *t) { return (int64_t)extent(t, 0) * extent(t, 1) * extent(t, 2); }

static bool is_packed(const Tensor *t, bool has_channels_last) {
  int64_t stride = has_channels_last ? t->sizes[1] : 1;
  for (int i = t->rank - 1; i >= 0; i--) {
    bool is_innermost = i == 1 && has_channels_last;
    if (t->strides[i] != (is_innermost ? 1 : stride)) return false;
    if (!is_innermost) stride *= t->sizes[i];
  }
  return true;
}

/* Most of MIOpen's kernels take only packed tensors of one layout. */
static Status check(const Tensor *w, const Tensor *x, const Convolution *c, const Tensor *y) {
  REQUIRE(x->rank == c->rank + 2 && w->rank == x->rank && y->rank == x->rank, BAD_PARAMETER);
  REQUIRE(x->element == w->element && x->element == y->element, BAD_PARAMETER);
  REQUIRE(x->sizes[1] == w->sizes[1] * c->groups && w->sizes[0] % c->groups == 0, BAD_PARAMETER);
  REQUIRE(y->sizes[0] == x->sizes[0] && y->sizes[1] == w->sizes[0], BAD_PARAMETER);
  for (int last = 0; last <= 1; last++) {
    if (is_packed(x, last) && is_packed(w, last) && is_packed(y, last)) return SUCCESS;
  }
  return NOT_IMPLEMENTED;
}

typedef struct {
  Tensor w, x, y;
  Convolution c;
  void *workspace;
  int result;
} Task;

/* Where in a channel of the input a tap of the filter falls for a point of the output; negative in the padding. */
static int64_t source_of(const Task *t, int64_t point, int64_t tap) {
  int64_t source = 0, step = 1;
  for (int axis = SPACE - 1; axis >= 0; axis--) {
    int64_t at = point % extent(&t->y, axis) * t->c.strides[axis] - t->c.pads[axis] +
                 tap % extent(&t->w, axis) * t->c.dilations[axis];
    if (at < 0 || at >= extent(&t->x, axis)) return -1;
    source += at * step;
    step *= extent(&t->x, axis);
    point /= extent(&t->y, axis);
    tap /= extent(&t->w, axis);
  }
  return source;
}

static void run(void *argument) {
  const Task *t = argument;
  services()->write(t->workspace, (char[WORKSPACE_SIZE]){0}, WORKSPACE_SIZE);
  const Tensor *tensors[OPERANDS] = {&t->x, &t->w, &t->y};
  Number *values[OPERANDS];
  for (int i = 0; i < OPERANDS; i++)
    values[i] = i == t->result ? zero_matrix(count_of(tensors[i]), 1).at : load_tensor(tensors[i]);
  int64_t points = volume(&t->y), taps = volume(&t->w), sources = volume(&t->x);
  int64_t filters = t->w.sizes[0], depth = t->w.sizes[1];
  int result = t->result, one = (result + 1) % OPERANDS, other = (result + 2) % OPERANDS;
  const int64_t steps[OPERANDS] = {sources, taps, 0};
  for (int64_t pair = 0; pair < points * taps; pair++) {
    int64_t point = pair / taps, tap = pair % taps, source = source_of(t, point, tap);
    for (int64_t output = 0; source >= 0 && output < t->y.sizes[0] * filters; output++) {
      int64_t filter = output % filters, first = output / (filters / t->c.groups) * depth;
      Number *at[OPERANDS] = {values[X] + first * sources + source, values[W] + filter * depth * taps + tap,
                              values[Y] + output * points + point};
      for (int64_t i = 0; i < depth; i++)
        at[result][i * steps[result]] += creal(at[one][i * steps[one]]) * creal(at[other][i * steps[other]]);
    }
  }
  for (int i = 0; i < OPERANDS; i++) {
    if (i == result) store_tensor(tensors[i], values[i]);
    free(values[i]);
  }
}

static Status convolve(const Handle *handle, Task task, size_t workspace_size, uint64_t solution) {
  REQUIRE(task.w.address && task.x.address && task.y.address && solution == (uint64_t)SOLUTION + task.result,
          BAD_PARAMETER);
  REQUIRE(task.workspace && workspace_size >= WORKSPACE_SIZE, BAD_PARAMETER);
  Status status = check(&task.w, &task.x, &task.c, &task.y);
  return status == SUCCESS ? submit_task(handle, run, &task, sizeof task) : status;
}

typedef struct {
  int algorithm;
  float time;
  size_t memory;
} Performance;

/* The search runs its candidates on the tensors that it is given, and waits for them. */
static Status search(Handle *handle, Task task, size_t workspace_size, int most, int *count, Performance *results) {
  REQUIRE(most > 0, BAD_PARAMETER);
  REQUIRE(services()->enter_blocking_call() == hipSuccess, UNKNOWN_ERROR);
  Status status = convolve(handle, task, workspace_size, SOLUTION + task.result);
  REQUIRE(status == SUCCESS, status);
  services()->synchronize(handle->stream);
  handle->has_searched = true;
  *count = 1;
  results[0] = (Performance){.time = MEASURED_TIME, WORKSPACE_SIZE};
  return SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the names of parameters
#define DATA(name) const Tensor *name, const void *name##_data
#define TASK(result)                                                                                                   \
  ((Task){at_address(w, w_data), at_address(x, x_data), at_address(y, y_data), *c, workspace, result})

/* `a` and `b` are the inputs in the order of most calls, and `first` and `second` in that of the search. Each asks for
   a workspace, as many real ones do, and its time is a guess until there has been a search. */
#define DIRECTION(Name, RESULT, a, b, out, first, second)                                                              \
  EXPORT Status miopenConvolution##Name##GetWorkSpaceSize(const Handle *handle, const Tensor *a, const Tensor *b,      \
                                                          const Convolution *c, const Tensor *out, size_t *size) {     \
    REQUIRE(handle, BAD_PARAMETER);                                                                                    \
    *size = WORKSPACE_SIZE;                                                                                            \
    return check(w, x, c, y);                                                                                          \
  }                                                                                                                    \
  EXPORT Status miopenConvolution##Name##GetSolution(const Handle *handle, const Tensor *a, const Tensor *b,           \
                                                     const Convolution *c, const Tensor *out, size_t most,             \
                                                     size_t *count, Solution *solutions) {                             \
    REQUIRE(handle != NULL && most > 0, BAD_PARAMETER);                                                                \
    *count = 1;                                                                                                        \
    float time = handle->has_searched ? MEASURED_TIME : GUESSED_TIME;                                                  \
    solutions[0] = (Solution){time, WORKSPACE_SIZE, .id = SOLUTION + (RESULT)};                                        \
    return check(w, x, c, y);                                                                                          \
  }                                                                                                                    \
  EXPORT Status miopenConvolution##Name##Immediate(const Handle *handle, DATA(a), DATA(b), const Convolution *c,       \
                                                   DATA(out), void *workspace, size_t size, uint64_t solution) {       \
    return convolve(handle, TASK(RESULT), size, solution);                                                             \
  }                                                                                                                    \
  EXPORT Status miopenFindConvolution##Name##Algorithm(                                                                \
      Handle *handle, DATA(first), DATA(second), const Convolution *c, DATA(out), int most, int *count,                \
      Performance *results, void *workspace, size_t size, bool is_exhaustive) {                                        \
    (void)is_exhaustive;                                                                                               \
    return search(handle, TASK(RESULT), size, most, count, results);                                                   \
  }

DIRECTION(Forward, Y, w, x, y, x, w)
DIRECTION(BackwardData, X, y, w, x, y, w)
DIRECTION(BackwardWeights, W, y, x, w, y, x)
// NOLINTEND(bugprone-macro-parentheses)
