#include "libraries/cudnn/rnn_run.h"

static cudnnStatus_t take_step(const Run *run, Step s, const Weights *w) {
  cudnnHandle_t handle = run->handle;
  s.input_bias = w->input_bias;
  s.recurrent_bias = w->recurrent_bias;
  TRY(multiply(run, B_TRANSPOSED, s.batch, run->gate_width, s.width, s.h_before, w->recurrent, s.recurrent, false));
  LAUNCH(cell_forward, (int64_t)s.batch * s.hidden, s);
  if (w->projection.at)
    TRY(multiply(run, B_TRANSPOSED, s.batch, s.width, s.hidden, s.memory, w->projection, s.fresh, false));
  LAUNCH(emit_state, (int64_t)s.batch * s.width, s);
  return CUDNN_STATUS_SUCCESS;
}

typedef struct {
  const void *hx, *cx;
  void *hy, *cy;
} States;

static cudnnStatus_t run_pass(const Run *run, int pass, const void *weights, States states) {
  const RNN *r = run->rnn;
  int steps = run->x->steps, batch = run->x->batch;
  Weights w = weights_of(r, weights, pass);
  Step first = step_at(run, pass, time_of(run, pass, 0)), last = step_at(run, pass, time_of(run, pass, steps - 1));
  TRY(multiply(run, B_TRANSPOSED, run->rows, run->gate_width, input_width(r, pass),
               layer_input(run, pass / r->directions), w.input, step_at(run, pass, 0).gates, false));
  TRY(copy(run->handle, first.h_before, states_of(run, states.hx, pass, r->width), batch * r->width));
  TRY(copy(run->handle, first.c_before, states_of(run, states.cx, pass, r->hidden), batch * r->hidden));
  for (int taken = 0; taken < steps; taken++) TRY(take_step(run, step_at(run, pass, time_of(run, pass, taken)), &w));
  TRY(copy(run->handle, states_of(run, states.hy, pass, r->width), last.h_after, batch * r->width));
  return copy(run->handle, states_of(run, states.cy, pass, r->hidden), last.c_after, batch * r->hidden);
}

/* The lengths on the device repeat those in the descriptor, and cuDNN 9 no longer needs them. */
cudnnStatus_t do_cudnnRNNForward(cudnnHandle_t handle, RNN *r, cudnnForwardMode_t mode, UNUSED const int32_t *lengths,
                                 RNNData *x, const void *x_data, RNNData *y, void *y_data, Tensor *h, const void *hx,
                                 void *hy, Tensor *c, const void *cx, void *cy, size_t size, const void *weights,
                                 SPACE_PARAMETERS) {
  Run run;
  TRY(run_begin(&run, handle, r, x, y, mode == CUDNN_FWD_MODE_TRAINING, SPACES));
  REQUIRE(x_data && y_data && weights && size >= weights_size(r) && IS_MEMBER(cudnnForwardMode_t, mode));
  States states = r->cell == LSTM_CELL ? (States){hx, cx, hy, cy} : (States){.hx = hx, .hy = hy};
  TRY(check_states(&run, h, r->width, hx || hy));
  TRY(check_states(&run, c, r->hidden, states.cx || states.cy));
  TRY(upload(handle, run.kept + run.lengths, x->lengths, (size_t)x->batch + x->steps));
  if (run.is_training && r->dropout.probability > 0) {
    Dropout draw = {.state = r->dropout.state, .key = (uint64_t *)(run.kept + run.key)};
    REQUIRE(draw.state);
    LAUNCH(draw_key, 1, draw);
  }
  TRY(move(&run, INWARD, x, x_data, layer_input(&run, 0)));
  for (int layer = 0; layer < r->layers; layer++) {
    TRY(drop(&run, layer, layer_input(&run, layer)));
    for (int i = 0; i < r->directions; i++) TRY(run_pass(&run, layer * r->directions + i, weights, states));
  }
  return move(&run, OUTWARD, y, y_data, layer_input(&run, r->layers));
}
