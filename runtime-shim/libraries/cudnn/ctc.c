/* The loss of connectionist temporal classification, and its gradient. */
#include "libraries/cudnn/launch.h"

/* cuDNN's own limit. */
#define LONGEST_LABEL 255

typedef struct cudnnCTCLossStruct {
  int type, normalisation, longest_label;
  bool skips_impossible;
} CTCLoss;

CREATE_AND_DESTROY(CTCLoss, .longest_label = LONGEST_LABEL)

cudnnStatus_t do_cudnnSetCTCLossDescriptor_v9(CTCLoss *loss, cudnnDataType_t type,
                                              cudnnLossNormalizationMode_t normalisation, cudnnCTCGradMode_t mode,
                                              int longest_label) {
  REQUIRE(loss && longest_label >= 0 && IS_MEMBER(cudnnLossNormalizationMode_t, normalisation));
  *loss = (CTCLoss){type, normalisation, longest_label, mode == CUDNN_CTC_SKIP_OOB_GRADIENTS};
  return CUDNN_STATUS_SUCCESS;
}

/* The older mode has the same two numbers under other names. */
cudnnStatus_t do_cudnnSetCTCLossDescriptor_v8(CTCLoss *loss, cudnnDataType_t type,
                                              cudnnLossNormalizationMode_t normalisation, cudnnNanPropagation_t mode,
                                              int longest_label) {
  return do_cudnnSetCTCLossDescriptor_v9(loss, type, normalisation, mode, longest_label);
}

cudnnStatus_t do_cudnnSetCTCLossDescriptorEx(CTCLoss *loss, cudnnDataType_t type,
                                             cudnnLossNormalizationMode_t normalisation, cudnnNanPropagation_t mode) {
  return do_cudnnSetCTCLossDescriptor_v9(loss, type, normalisation, mode, LONGEST_LABEL);
}

/* These tensors' dimensions. */
enum { STEPS, SEQUENCES, SYMBOLS };

static cudnnStatus_t check(cudnnHandle_t handle, const CTCLoss *loss, const Tensor *x, const Tensor *gradients) {
  REQUIRE(handle && loss && x && x->rank == 3 && (!gradients || have_one_shape(x, gradients)));
  REQUIRE_OR(NOT_SUPPORTED, loss->type == CUDNN_DATA_FLOAT && x->type == CUDNN_DATA_FLOAT);
  return loss->normalisation == CUDNN_LOSS_NORMALIZATION_SOFTMAX ? CUDNN_STATUS_SUCCESS
                                                                 : UNSUPPORTED("CUDNN_LOSS_NORMALIZATION_NONE");
}

static Planes planes_of(const Tensor *t, const void *data) {
  if (!t) return (Planes){0};
  return (Planes){array_at(data, t->type), t->strides[SEQUENCES], t->strides[SYMBOLS], t->strides[STEPS]};
}

#define LENGTHS const int *labels, const int *label_lengths, const int *input_lengths
#define RESULTS void *costs, Tensor *gradients, void *gradients_data

/* It takes its own scratch memory, and both algorithms are deterministic. */
cudnnStatus_t do_cudnnCTCLoss_v8(cudnnHandle_t handle, UNUSED cudnnCTCLossAlgo_t algorithm, CTCLoss *loss, Tensor *x,
                                 const void *x_data, LENGTHS, RESULTS, UNUSED size_t workspace_size,
                                 UNUSED void *workspace) {
  TRY(check(handle, loss, x, gradients));
  REQUIRE(x_data && label_lengths && input_lengths && costs);
  int steps = x->sizes[STEPS], sequences = x->sizes[SEQUENCES];
  /* More labels than steps cannot be aligned. */
  int most_states = 2 * (loss->longest_label < steps ? loss->longest_label : steps) + 1;
  SCRATCH(scratch, handle->queue);
  Alignment p = {planes_of(x, x_data),
                 planes_of(gradients, gradients_data),
                 array_at(costs, x->type),
                 labels,
                 label_lengths,
                 input_lengths,
                 steps,
                 x->sizes[SYMBOLS],
                 most_states,
                 loss->skips_impossible,
                 scratch_take(&scratch, sizeof(double) * sequences * steps * (1 + (size_t)2 * most_states))};
  REQUIRE_OR(STATUS(ALLOC_FAILED), p.scratch);
  LAUNCH(ctc_loss, (int64_t)sequences * BLOCK_THREADS, p);
  return CUDNN_STATUS_SUCCESS;
}

/* Here the labels and lengths are on the host. */
cudnnStatus_t do_cudnnCTCLoss(cudnnHandle_t handle, Tensor *x, const void *x_data, LENGTHS, RESULTS,
                              cudnnCTCLossAlgo_t algorithm, CTCLoss *loss, void *workspace, size_t workspace_size) {
  TRY(check(handle, loss, x, gradients));
  REQUIRE(label_lengths && input_lengths);
  CTCLoss fitted = *loss;
  size_t sequences = x->sizes[SEQUENCES], count = fitted.longest_label = 0;
  for (size_t i = 0; i < sequences; count += label_lengths[i++]) {
    REQUIRE(label_lengths[i] >= 0 && input_lengths[i] >= 0 && input_lengths[i] <= x->sizes[STEPS]);
    if (label_lengths[i] > fitted.longest_label) fitted.longest_label = label_lengths[i];
  }
  for (size_t i = 0; i < count; i++) REQUIRE(labels && labels[i] >= 0 && labels[i] < x->sizes[SYMBOLS]);
  SCRATCH(scratch, handle->queue);
  int *copies = scratch_take(&scratch, sizeof(int) * (2 * sequences + count));
  REQUIRE_OR(STATUS(ALLOC_FAILED), copies);
  TRY(upload(handle, copies, label_lengths, sequences));
  TRY(upload(handle, copies + sequences, input_lengths, sequences));
  TRY(upload(handle, copies + 2 * sequences, labels, count));
  return do_cudnnCTCLoss_v8(handle, algorithm, &fitted, x, x_data, copies + 2 * sequences, copies, copies + sequences,
                            costs, gradients, gradients_data, workspace_size, workspace);
}

cudnnStatus_t do_cudnnGetCTCLossWorkspaceSize_v8(cudnnHandle_t handle, UNUSED cudnnCTCLossAlgo_t algorithm,
                                                 CTCLoss *loss, Tensor *x, Tensor *gradients, size_t *size) {
  REQUIRE(size);
  *size = 0;
  return check(handle, loss, x, gradients);
}

cudnnStatus_t do_cudnnGetCTCLossWorkspaceSize(cudnnHandle_t handle, Tensor *x, Tensor *gradients,
                                              UNUSED const int *labels, UNUSED const int *label_lengths,
                                              UNUSED const int *input_lengths, cudnnCTCLossAlgo_t algorithm,
                                              CTCLoss *loss, size_t *size) {
  return do_cudnnGetCTCLossWorkspaceSize_v8(handle, algorithm, loss, x, gradients, size);
}
