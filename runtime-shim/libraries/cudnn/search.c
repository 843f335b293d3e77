/* MIOpen's search for the fastest kernel, whose outcome it records for later choices. Without a record it guesses, and
   it ships with almost none for Radeons. */
#include "libraries/cudnn/plan.h"

enum { X, W, Y, WORKSPACE, BUFFER_COUNT };

static bool search_in(cudnnHandle_t handle, const Plan *p, void *buffers[BUFFER_COUNT], size_t workspace_size) {
  miopenConvAlgoPerf_t best;
  int count = 0;
  /* The search waits for the device, which would break a capture. */
  if (!buffers[X] || !buffers[W] || !buffers[Y] || !driver.zluda_hold_off_captures()) return false;
  int status = rocm.miopenFindConvolutionForwardAlgorithm(
      handle->miopen, p->x.packed, buffers[X], p->w.packed, buffers[W], p->convolution, p->y.packed, buffers[Y], 1,
      &count, &best, buffers[WORKSPACE], buffers[WORKSPACE] ? workspace_size : 0, false);
  driver.zluda_allow_captures();
  return status == miopenStatusSuccess;
}

/* It runs on scratch tensors, so the program's are left alone. */
bool plan_search(cudnnHandle_t handle, const Plan *p) {
  size_t sizes[BUFFER_COUNT] = {p->x.packed_size, p->w.packed_size, p->y.packed_size, 0};
  rocm.miopenConvolutionForwardGetWorkSpaceSize(handle->miopen, p->w.packed, p->x.packed, p->convolution, p->y.packed,
                                                &sizes[WORKSPACE]);
  void *buffers[BUFFER_COUNT];
  for (int i = 0; i < BUFFER_COUNT; i++) buffers[i] = sizes[i] ? queue_allocate(handle->queue, sizes[i]) : NULL;
  bool has_searched = search_in(handle, p, buffers, sizes[WORKSPACE]);
  for (int i = 0; i < BUFFER_COUNT; i++) queue_free(handle->queue, buffers[i]);
  return has_searched;
}
