/* A forward convolution as MIOpen can do it: a cross-correlation, unscaled, of packed tensors of one format. */
#pragma once

#include "libraries/cudnn/cudnn.h"

/* MIOpen's descriptors of a tensor as the program has it, and as MIOpen needs it. */
typedef struct {
  void *given, *packed;
  size_t packed_size;
  bool is_packed;
} Operand;

typedef struct {
  Operand x, w, y;
  void *convolution;
  /* The packed result as one row. */
  void *flat_y;
  miopenConvSolution_t solution;
} Plan;

/* Whether the solution is to be found by running the candidates, if that has not been done. */
typedef enum { GUESS, SEARCH } Effort;

/* With the handle's lock held. Whatever the outcome, the plan must be closed. */
cudnnStatus_t plan_open(Plan *plan, cudnnHandle_t handle, const Tensor *x, const Filter *w, const Convolution *c,
                        const Tensor *y, Effort effort);
void plan_close(Plan *plan);

/* False if it could not be done, as during a capture or for lack of memory. */
bool plan_search(cudnnHandle_t handle, const Plan *plan);

/* Begins a function whose parameters have these names: declares `plan`, and holds the handle's lock. */
#define ENTER_PLAN(effort)                                                                                             \
  REQUIRE(handle);                                                                                                     \
  HOLD(&handle->lock);                                                                                                 \
  __attribute__((cleanup(plan_close))) Plan plan;                                                                      \
  TRY(plan_open(&plan, handle, x, w, c, y, effort))
