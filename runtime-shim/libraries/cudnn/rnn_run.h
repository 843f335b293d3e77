/* One call on a recurrent network: where its values lie, and what the forward and backward calls share. */
#pragma once

#include "libraries/cudnn/rnn.h"

/* Offsets of a pass's arrays. Each has a slot for every step, and the states have one more. */
typedef struct {
  size_t gates, h, c, memory, candidate, d_gates, d_recurrent, d_fresh, size;
} PassLayout;

typedef struct {
  cudnnHandle_t handle;
  const RNN *rnn;
  const RNNData *x;
  bool is_training;
  /* Over all steps and sequences; and of all gates. */
  int rows, gate_width;
  /* In what training keeps for the gradients. For inference that follows the workspace, and is used again by each
   * layer. */
  size_t lengths, key, layers, layer_size, passes, kept_size;
  PassLayout pass;
  /* In the workspace. */
  size_t recurrent, fresh, d_memory, dh, dc, gradients[2], ones, workspace_size;
  char *kept, *workspace;
} Run;

typedef struct {
  size_t workspace_size;
  void *workspace;
  size_t reserve_size;
  void *reserve;
} Spaces;

#define SPACE_PARAMETERS size_t workspace_size, void *workspace, size_t reserve_size, void *reserve_space
#define SPACES ((Spaces){workspace_size, workspace, reserve_size, reserve_space})

/* Checks what all the calls are given. */
cudnnStatus_t run_begin(Run *run, cudnnHandle_t handle, const RNN *rnn, const RNNData *x, const RNNData *y,
                        bool is_training, Spaces spaces);
cudnnStatus_t check_states(const Run *run, const Tensor *states, int width, bool is_used);

static inline Array in_workspace(const Run *run, size_t offset) {
  return array_at(run->workspace + offset, run->rnn->type);
}

/* A layer's input. That of the layer after the last is the output. */
Array layer_input(const Run *run, int layer);

/* Of the step at this time. Its arrays run on into those of the later steps. */
Step step_at(const Run *run, int pass, int time);

/* The time of the step that a pass takes after `taken` others. */
static inline int time_of(const Run *run, int pass, int taken) {
  return pass % run->rnn->directions ? run->x->steps - 1 - taken : taken;
}

/* A pass's part of the states that the program gives or takes, which may be null. */
static inline Array states_of(const Run *run, const void *all, int pass, int width) {
  return advanced(array_at(all, run->rnn->type), (int64_t)pass * run->x->batch * width);
}

typedef enum { INWARD, OUTWARD } Way;
cudnnStatus_t move(const Run *run, Way way, const RNNData *layout, const void *theirs, Array ours);

/* Drops the same elements of a layer's input, or of its gradient, as long as the key is the same. */
cudnnStatus_t drop(const Run *run, int layer, Array values);

/* Of packed matrices, stored in rows: result = a * b, or a * b + result. */
typedef enum { AS_IS, A_TRANSPOSED, B_TRANSPOSED } Transposed;
cudnnStatus_t multiply(const Run *run, Transposed transposed, int rows, int columns, int depth, Array a, Array b,
                       Array result, bool adds);
