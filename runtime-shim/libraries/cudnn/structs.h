/* The struct of cuDNN's API that a program reads. */
#pragma once

#include <stddef.h>

struct cudnnConvolutionFwdAlgoPerf_t {
  int algo, status;
  float time;
  size_t memory;
  int determinism, mathType;
  int reserved[3];
};
