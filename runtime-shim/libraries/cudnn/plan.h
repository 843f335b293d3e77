/* A convolution, or one of its gradients, as MIOpen can do it: a cross-correlation, unscaled, of packed tensors of one
   format. */
#pragma once

#include "libraries/cudnn/convolve.h"

/* MIOpen's descriptors of a tensor as the program has it, and as MIOpen needs it. */
typedef struct {
  void *given, *packed;
  size_t packed_size;
  bool is_packed;
} Operand;

typedef struct {
  Operand operands[ROLE_COUNT];
  Role result;
  void *convolution;
  /* The packed result as one row. */
  void *flat_result;
  miopenConvSolution_t solution;
} Plan;

/* With the handle's lock held. Whatever the outcome, the plan must be closed. */
cudnnStatus_t plan_open(Plan *plan, cudnnHandle_t handle, const Problem *problem, Effort effort);
void plan_close(Plan *plan);

/* MIOpen's functions for one result, and the order in which most of them take the inputs. */
typedef struct {
  Role first, second;
  __typeof__(rocm.miopenConvolutionForwardGetWorkSpaceSize) workspace_size;
  __typeof__(rocm.miopenFindConvolutionForwardAlgorithm) find;
  __typeof__(rocm.miopenConvolutionForwardGetSolution) solution;
  __typeof__(rocm.miopenConvolutionForwardImmediate) run;
} Direction;

Direction direction_of(Role result);

/* False if it could not be done, as during a capture or for lack of memory. */
bool plan_search(cudnnHandle_t handle, const Plan *plan);
