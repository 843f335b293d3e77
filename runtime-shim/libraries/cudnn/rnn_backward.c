/* The gradients of a recurrent network. The forward call has kept all the values that they need. */
#include "libraries/cudnn/rnn_run.h"

static cudnnStatus_t take_step_back(const Run *run, Step s, const Weights *w) {
  cudnnHandle_t handle = run->handle;
  LAUNCH(absorb_gradient, (int64_t)s.batch * s.width, s);
  if (w->projection.at)
    TRY(multiply(run, AS_IS, s.batch, s.hidden, s.width, s.d_fresh, w->projection, s.d_memory, false));
  LAUNCH(cell_backward, (int64_t)s.batch * s.hidden, s);
  return multiply(run, AS_IS, s.batch, s.width, run->gate_width, s.d_recurrent, w->recurrent, s.dh, true);
}

typedef struct {
  const void *dhy, *dcy;
  void *dhx, *dcx;
} StateGradients;

static Array gradient_of_input(const Run *run, int layer) { return in_workspace(run, run->gradients[layer % 2]); }

static cudnnStatus_t run_pass_back(const Run *run, int pass, const void *weights, StateGradients states) {
  const RNN *r = run->rnn;
  Weights w = weights_of(r, weights, pass);
  Step all = step_at(run, pass, 0);
  TRY(copy(run->handle, all.dh, states_of(run, states.dhy, pass, r->width), all.batch * r->width));
  TRY(copy(run->handle, all.dc, states_of(run, states.dcy, pass, r->hidden), all.batch * r->hidden));
  for (int taken = run->x->steps - 1; taken >= 0; taken--)
    TRY(take_step_back(run, step_at(run, pass, time_of(run, pass, taken)), &w));
  TRY(copy(run->handle, states_of(run, states.dhx, pass, r->width), all.dh, all.batch * r->width));
  TRY(copy(run->handle, states_of(run, states.dcx, pass, r->hidden), all.dc, all.batch * r->hidden));
  return multiply(run, AS_IS, run->rows, input_width(r, pass), run->gate_width, all.d_gates, w.input,
                  gradient_of_input(run, pass / r->directions), pass % r->directions > 0);
}

cudnnStatus_t do_cudnnRNNBackwardData_v8(cudnnHandle_t handle, RNN *r, UNUSED const int32_t *lengths, RNNData *y,
                                         UNUSED const void *y_data, const void *dy, RNNData *x, void *dx, Tensor *h,
                                         UNUSED const void *hx, const void *dhy, void *dhx, Tensor *c,
                                         UNUSED const void *cx, const void *dcy, void *dcx, size_t size,
                                         const void *weights, SPACE_PARAMETERS) {
  Run run;
  TRY(run_begin(&run, handle, r, x, y, true, SPACES));
  REQUIRE(dy && dx && weights && size >= weights_size(r));
  StateGradients states =
      r->cell == LSTM_CELL ? (StateGradients){dhy, dcy, dhx, dcx} : (StateGradients){dhy, .dhx = dhx};
  TRY(check_states(&run, h, r->width, dhx || dhy));
  TRY(check_states(&run, c, r->hidden, states.dcx || states.dcy));
  TRY(move(&run, INWARD, y, dy, gradient_of_input(&run, r->layers)));
  for (int layer = r->layers - 1; layer >= 0; layer--) {
    for (int i = 0; i < r->directions; i++) TRY(run_pass_back(&run, layer * r->directions + i, weights, states));
    TRY(drop(&run, layer, gradient_of_input(&run, layer)));
  }
  RNNData zero_padded = *x;
  zero_padded.fills = true;
  zero_padded.fill = 0;
  return move(&run, OUTWARD, &zero_padded, dx, gradient_of_input(&run, 0));
}

/* Each is a sum over all steps and sequences. A bias is a weight whose input is always one. */
static cudnnStatus_t sum_pass(const Run *run, int pass, void *gradients, bool adds) {
  const RNN *r = run->rnn;
  Weights dw = weights_of(r, gradients, pass);
  Step all = step_at(run, pass, 0);
  Array ones = in_workspace(run, run->ones);
  const struct {
    Array result, gradient, input;
    int rows, columns;
  } sums[] = {
      {dw.input, all.d_gates, layer_input(run, pass / r->directions), run->gate_width, input_width(r, pass)},
      {dw.recurrent, all.d_recurrent, all.h_before, run->gate_width, r->width},
      {dw.projection, all.d_fresh, all.memory, r->width, r->hidden},
      {dw.input_bias, all.d_gates, ones, run->gate_width, 1},
      {dw.recurrent_bias, all.d_recurrent, ones, run->gate_width, 1},
  };
  for (size_t i = 0; i < COUNT_OF(sums); i++) {
    if (!sums[i].result.at) continue;
    TRY(multiply(run, A_TRANSPOSED, sums[i].rows, sums[i].columns, run->rows, sums[i].gradient, sums[i].input,
                 sums[i].result, adds));
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnRNNBackwardWeights_v8(cudnnHandle_t handle, RNN *r, cudnnWgradMode_t mode,
                                            UNUSED const int32_t *lengths, RNNData *x, UNUSED const void *x_data,
                                            UNUSED Tensor *h, UNUSED const void *hx, RNNData *y,
                                            UNUSED const void *y_data, size_t size, void *gradients, SPACE_PARAMETERS) {
  Run run;
  TRY(run_begin(&run, handle, r, x, y, true, SPACES));
  REQUIRE(gradients && size >= weights_size(r) && IS_MEMBER(cudnnWgradMode_t, mode));
  TRY(fill(handle, in_workspace(&run, run.ones), run.rows, 1));
  for (int pass = 0; pass < r->layers * r->directions; pass++)
    TRY(sum_pass(&run, pass, gradients, mode == CUDNN_WGRAD_MODE_ADD));
  return CUDNN_STATUS_SUCCESS;
}
