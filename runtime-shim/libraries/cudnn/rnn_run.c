#include "libraries/cudnn/rnn_run.h"

#include "libraries/common/shared_rocblas.h"

static PassLayout lay_out_pass(const Run *run) {
  const RNN *r = run->rnn;
  size_t column = run->rows * element_size(r->type), states = column + run->x->batch * element_size(r->type);
  size_t trained = run->is_training ? column : 0;
  PassLayout p = {0};
  p.gates = reserve(&p.size, column * run->gate_width);
  p.h = reserve(&p.size, states * r->width);
  p.c = reserve(&p.size, r->cell == LSTM_CELL ? states * r->hidden : 0);
  p.memory = reserve(&p.size, column * r->hidden);
  p.candidate = reserve(&p.size, r->cell == GRU_CELL ? column * r->hidden : 0);
  p.d_gates = reserve(&p.size, trained * run->gate_width);
  p.d_recurrent = r->cell == GRU_CELL ? reserve(&p.size, trained * run->gate_width) : p.d_gates;
  p.d_fresh = reserve(&p.size, trained * r->width);
  return p;
}

static cudnnStatus_t lay_out(Run *run, const RNN *r, const RNNData *x, bool is_training) {
  REQUIRE(r && r->layers && x && x->lengths && x->type == r->type && x->width == r->input);
  *run = (Run){.rnn = r, x, is_training, x->steps * x->batch, r->gates * r->hidden};
  size_t size = element_size(r->type), step = x->batch * size, widest = input_width(r, r->directions);
  if ((size_t)r->input > widest) widest = r->input;
  run->pass = lay_out_pass(run);
  reserve(&run->layer_size, run->rows * widest * size);
  run->lengths = reserve(&run->kept_size, sizeof(int) * ((size_t)x->batch + x->steps));
  run->key = reserve(&run->kept_size, sizeof(uint64_t));
  run->layers = reserve(&run->kept_size, run->layer_size * (is_training ? r->layers + 1 : 2));
  run->passes = reserve(&run->kept_size, run->pass.size * (is_training ? r->layers * r->directions : 1));
  size_t *total = &run->workspace_size;
  run->recurrent = reserve(total, step * run->gate_width);
  run->fresh = run->dh = reserve(total, step * r->width);
  run->d_memory = reserve(total, step * r->hidden);
  run->dc = reserve(total, step * r->hidden);
  run->ones = reserve(total, run->rows * size);
  for (int i = 0; i < 2; i++) run->gradients[i] = reserve(total, is_training ? run->layer_size : 0);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetRNNTempSpaceSizes(cudnnHandle_t handle, RNN *r, cudnnForwardMode_t mode, RNNData *x,
                                           size_t *workspace_size, size_t *reserve_size) {
  Run run = {0};
  REQUIRE(handle && IS_MEMBER(cudnnForwardMode_t, mode));
  TRY(lay_out(&run, r, x, mode == CUDNN_FWD_MODE_TRAINING));
  if (workspace_size) *workspace_size = run.workspace_size + (run.is_training ? 0 : run.kept_size);
  if (reserve_size) *reserve_size = run.is_training ? run.kept_size : 0;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t run_begin(Run *run, cudnnHandle_t handle, const RNN *r, const RNNData *x, const RNNData *y,
                        bool is_training, Spaces spaces) {
  TRY(lay_out(run, r, x, is_training));
  REQUIRE(handle && y && y->type == x->type && y->steps == x->steps && y->batch == x->batch && y->layout == x->layout);
  REQUIRE(y->width == r->directions * r->width && memcmp(y->lengths, x->lengths, x->batch * sizeof(int)) == 0);
  REQUIRE(spaces.workspace && spaces.workspace_size >= run->workspace_size + (is_training ? 0 : run->kept_size));
  REQUIRE(!is_training || (spaces.reserve && spaces.reserve_size >= run->kept_size));
  run->handle = handle;
  run->workspace = spaces.workspace;
  run->kept = is_training ? spaces.reserve : run->workspace + run->workspace_size;
  return shared_rocblas_start() == rocblas_status_success ? CUDNN_STATUS_SUCCESS : NOT_INITIALIZED;
}

cudnnStatus_t check_states(const Run *run, const Tensor *states, int width, bool is_used) {
  const RNN *r = run->rnn;
  const int sizes[] = {r->layers * r->directions, run->x->batch, width};
  if (!is_used) return CUDNN_STATUS_SUCCESS;
  /* PyTorch adds dimensions of one. */
  REQUIRE(states && states->type == r->type && memcmp(states->sizes, sizes, sizeof sizes) == 0);
  REQUIRE(count_of(states) == sizes[0] * sizes[1] * sizes[2] && is_packed(states, CUDNN_TENSOR_NCHW));
  return CUDNN_STATUS_SUCCESS;
}

Array layer_input(const Run *run, int layer) {
  return array_at(run->kept + run->layers + run->layer_size * (run->is_training ? layer : layer % 2), run->rnn->type);
}

Step step_at(const Run *run, int pass, int time) {
  const RNN *r = run->rnn;
  const char *own = run->kept + run->passes + (run->is_training ? pass * run->pass.size : 0);
  int batch = run->x->batch, direction = pass % r->directions, output_width = r->directions * r->width;
#define SLOT(name, slot, width) advanced(array_at(own + run->pass.name, r->type), (int64_t)(slot) * batch * (width))
  Step s = {r->cell,
            time,
            batch,
            r->hidden,
            r->width,
            output_width,
            (const int *)(run->kept + run->lengths),
            .gates = SLOT(gates, time, run->gate_width),
            .recurrent = in_workspace(run, run->recurrent),
            .memory = SLOT(memory, time, r->hidden),
            .h_before = SLOT(h, time + direction, r->width),
            .h_after = SLOT(h, time + 1 - direction, r->width),
            .dh = in_workspace(run, run->dh),
            .dc = in_workspace(run, run->dc)};
  s.fresh = is_projected(r) ? in_workspace(run, run->fresh) : s.memory;
  if (r->cell == GRU_CELL) s.candidate = SLOT(candidate, time, r->hidden);
  if (r->cell == LSTM_CELL) {
    s.c_before = SLOT(c, time + direction, r->hidden);
    s.c_after = SLOT(c, time + 1 - direction, r->hidden);
  }
  int layer = pass / r->directions;
  int64_t place = (int64_t)time * batch * output_width + (int64_t)direction * r->width;
  s.output = advanced(layer_input(run, layer + 1), place);
  if (!run->is_training) return s;
  s.d_output = advanced(in_workspace(run, run->gradients[(layer + 1) % 2]), place);
  s.d_gates = SLOT(d_gates, time, run->gate_width);
  s.d_recurrent = SLOT(d_recurrent, time, run->gate_width);
  s.d_fresh = SLOT(d_fresh, time, r->width);
  s.d_memory = is_projected(r) ? in_workspace(run, run->d_memory) : s.d_fresh;
  return s;
}

cudnnStatus_t move(const Run *run, Way way, const RNNData *d, const void *theirs, Array ours) {
  cudnnHandle_t handle = run->handle;
  const int *lengths = (const int *)(run->kept + run->lengths);
  Sequences p = {array_at(theirs, d->type),
                 ours,
                 lengths,
                 lengths + d->batch,
                 d->layout,
                 d->steps,
                 d->batch,
                 d->width,
                 way == OUTWARD,
                 d->fills,
                 d->fill};
  LAUNCH(move_sequences, (int64_t)run->rows * d->width, p);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t drop(const Run *run, int layer, Array values) {
  cudnnHandle_t handle = run->handle;
  const RNN *r = run->rnn;
  int64_t count = (int64_t)run->rows * r->directions * r->width;
  Dropout p = {values, NULL, (uint64_t *)(run->kept + run->key), layer * count, r->dropout.probability};
  if (run->is_training && layer > 0 && p.probability > 0) LAUNCH(drop_out, count, p);
  return CUDNN_STATUS_SUCCESS;
}

static const Pair types[] = {{CUDNN_DATA_FLOAT, rocblas_datatype_f32_r},
                             {CUDNN_DATA_DOUBLE, rocblas_datatype_f64_r},
                             {CUDNN_DATA_HALF, rocblas_datatype_f16_r},
                             {CUDNN_DATA_BFLOAT16, rocblas_datatype_bf16_r}};

/* rocBLAS sees each matrix transposed, so it is given the factors in the other order. */
cudnnStatus_t multiply(const Run *run, Transposed transposed, int rows, int columns, int depth, Array a, Array b,
                       Array result, bool adds) {
  const float floats[] = {1, adds};
  const double doubles[] = {1, adds};
  bool is_double = a.type == CUDNN_DATA_DOUBLE;
  Gemm gemm = {transposed == B_TRANSPOSED,
               transposed == A_TRANSPOSED,
               columns,
               rows,
               depth,
               1,
               MAP(types, a.type),
               MAP(types, a.type),
               MAP(types, scalar_type(a.type)),
               .alpha = is_double ? (const void *)doubles : floats,
               .beta = is_double ? (const void *)(doubles + 1) : floats + 1,
               .a = {b.at, transposed == B_TRANSPOSED ? depth : columns, 0},
               .b = {a.at, transposed == A_TRANSPOSED ? rows : depth, 0},
               .c = {result.at, columns, 0},
               .d = {result.at, columns, 0}};
  hipStream_t stream = NULL;
  bool has_run =
      queue_enter(run->handle->queue, &stream) && shared_rocblas_multiply(&gemm, stream) == rocblas_status_success;
  return has_run ? CUDNN_STATUS_SUCCESS : STATUS(EXECUTION_FAILED);
}
