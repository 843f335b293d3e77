/* A convolution or one of its gradients, whichever of cuDNN's two interfaces has asked for it. */
#pragma once

#include "libraries/cudnn/cudnn.h"

typedef struct {
  Tensor tensors[ROLE_COUNT];
  Convolution convolution;
  Role result;
  /* The layout that MIOpen is to work in. */
  cudnnTensorFormat_t format;
  bool is_deterministic;
} Problem;

/* Whether MIOpen's kernel is to be found by running the candidates, if that has not been done. */
typedef enum { GUESS, SEARCH } Effort;

/* The time is MIOpen's record or estimate. */
typedef struct {
  size_t workspace_size;
  float time;
} Cost;

typedef struct {
  const void *tensors[ROLE_COUNT];
  double alpha, beta;
  /* Programs know that some algorithms need none, so one that is too small is no mistake. */
  void *workspace;
  size_t workspace_size;
} Data;

cudnnStatus_t problem_check(const Problem *problem);
cudnnStatus_t problem_cost(cudnnHandle_t handle, const Problem *problem, Effort effort, Cost *cost);
cudnnStatus_t problem_solve(cudnnHandle_t handle, const Problem *problem, Data data);
