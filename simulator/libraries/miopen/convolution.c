#include "libraries/miopen/miopen.h"

/* A 2D convolution is computed as a 3D one whose first spatial dimension has a size of one. */
enum { SPACE = 3, SOLUTION = 85, WORKSPACE_SIZE = 64, MEASURED_TIME = 1, GUESSED_TIME = 10 };

typedef struct {
  int rank, groups, pads[SPACE], strides[SPACE], dilations[SPACE];
} Convolution;

typedef struct {
  float time;
  size_t workspace_size;
  uint64_t id;
  int algorithm;
} Solution;

EXPORT Status miopenCreateConvolutionDescriptor(Convolution **c) { return *c = allocate(sizeof **c), SUCCESS; }
EXPORT Status miopenDestroyConvolutionDescriptor(Convolution *c) { return free(c), SUCCESS; }
EXPORT Status miopenSetConvolutionGroupCount(Convolution *c, int groups) { return c->groups = groups, SUCCESS; }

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
  Number *w = load_tensor(&t->w), *x = load_tensor(&t->x), *y = zero_matrix(count_of(&t->y), 1).at;
  int64_t points = volume(&t->y), taps = volume(&t->w), sources = volume(&t->x);
  int64_t filters = t->w.sizes[0], depth = t->w.sizes[1];
  for (int64_t pair = 0; pair < points * taps; pair++) {
    int64_t point = pair / taps, tap = pair % taps, source = source_of(t, point, tap);
    for (int64_t output = 0; source >= 0 && output < t->y.sizes[0] * filters; output++) {
      int64_t filter = output % filters, first = output / (filters / t->c.groups) * depth;
      for (int64_t i = 0; i < depth; i++) {
        y[output * points + point] +=
            creal(x[(first + i) * sources + source]) * creal(w[(filter * depth + i) * taps + tap]);
      }
    }
  }
  store_tensor(&t->y, y);
  free(w);
  free(x);
  free(y);
}

EXPORT Status miopenConvolutionForwardGetWorkSpaceSize(const Handle *handle, const Tensor *w, const Tensor *x,
                                                       const Convolution *c, const Tensor *y, size_t *size) {
  REQUIRE(handle, BAD_PARAMETER);
  *size = WORKSPACE_SIZE;
  return check(w, x, c, y);
}

/* It asks for a workspace, as many real ones do. Its time is a guess until there has been a search. */
EXPORT Status miopenConvolutionForwardGetSolution(const Handle *handle, const Tensor *w, const Tensor *x,
                                                  const Convolution *c, const Tensor *y, size_t most, size_t *count,
                                                  Solution *solutions) {
  REQUIRE(handle && most > 0, BAD_PARAMETER);
  *count = 1;
  solutions[0] = (Solution){handle->has_searched ? MEASURED_TIME : GUESSED_TIME, WORKSPACE_SIZE, .id = SOLUTION};
  return check(w, x, c, y);
}

EXPORT Status miopenConvolutionForwardImmediate(const Handle *handle, const Tensor *w, const void *w_data,
                                                const Tensor *x, const void *x_data, const Convolution *c,
                                                const Tensor *y, void *y_data, void *workspace, size_t workspace_size,
                                                uint64_t solution) {
  REQUIRE(w_data && x_data && y_data && solution == SOLUTION, BAD_PARAMETER);
  REQUIRE(workspace && workspace_size >= WORKSPACE_SIZE, BAD_PARAMETER);
  Status status = check(w, x, c, y);
  Task task = {at_address(w, w_data), at_address(x, x_data), at_address(y, y_data), *c, workspace};
  return status == SUCCESS ? submit_task(handle, run, &task, sizeof task) : status;
}

typedef struct {
  int algorithm;
  float time;
  size_t memory;
} Performance;

/* The search runs its candidates on the tensors that it is given, and waits for them. */
EXPORT Status miopenFindConvolutionForwardAlgorithm(Handle *handle, const Tensor *x, const void *x_data,
                                                    const Tensor *w, const void *w_data, const Convolution *c,
                                                    const Tensor *y, void *y_data, int most, int *count,
                                                    Performance *results, void *workspace, size_t workspace_size,
                                                    bool is_exhaustive) {
  (void)is_exhaustive;
  REQUIRE(most > 0, BAD_PARAMETER);
  REQUIRE(services()->enter_blocking_call() == hipSuccess, UNKNOWN_ERROR);
  Status status = miopenConvolutionForwardImmediate(handle, w, w_data, x, x_data, c, y, y_data, workspace,
                                                    workspace_size, SOLUTION);
  REQUIRE(status == SUCCESS, status);
  services()->synchronize(handle->stream);
  handle->has_searched = true;
  *count = 1;
  results[0] = (Performance){.time = MEASURED_TIME, WORKSPACE_SIZE};
  return SUCCESS;
}
