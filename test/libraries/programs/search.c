/* cuDNN's search for an algorithm. */
#include "arrays.h"

#include "libraries/cudnn/generated/api.inc"
#include "libraries/cudnn/structs.h"

static void search(void) {
  cudnnHandle_t h = NULL;
  cudnnTensorDescriptor_t t = NULL;
  cudnnFilterDescriptor_t w = NULL;
  cudnnConvolutionDescriptor_t c = NULL;
  start();
  OK(cudnnCreate(&h));
  OK(cudnnCreateTensorDescriptor(&t));
  OK(cudnnCreateFilterDescriptor(&w));
  OK(cudnnCreateConvolutionDescriptor(&c));
  OK(cudnnSetTensor4dDescriptor(t, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1));
  OK(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 1, 1));
  OK(cudnnSetConvolution2dDescriptor(c, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  Array x = filled(F32, 1, 3), y = filled(F32, 1, 5);
  cudnnConvolutionFwdAlgoPerf_t best;
  int count = 0;

  CUstream stream = new_stream();
  begin_capture(stream);
  OK(cudnnFindConvolutionForwardAlgorithm(h, t, w, c, t, 1, &count, &best));
  STATUS(cuStreamEndCapture(stream, &(CUgraph){0}));
  STATUS(best.time);
  RESULT(cudnnFindConvolutionForwardAlgorithmEx(h, t, x.at, w, x.at, c, t, y.at, 1, &count, &best, NULL, 0), y);
  OK(cudnnGetConvolutionForwardAlgorithm_v7(h, t, w, c, t, 1, &count, &best));
  STATUS(best.time);
}

MAIN(SECTION(search))
