// `npm run generate -- libraries` makes generated/kernels.c from this.
#include "libraries/cudnn/kernels/ctc.cuh"
#include "libraries/cudnn/kernels/direct.cuh"
#include "libraries/cudnn/kernels/normalisation.cuh"
#include "libraries/cudnn/kernels/pointwise.cuh"
#include "libraries/cudnn/kernels/recurrent.cuh"
#include "libraries/cudnn/kernels/sampler.cuh"
