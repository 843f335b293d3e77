/* MIOpen's search for the fastest kernel, whose outcome it records for later choices. Without a record it guesses, and
   it ships with almost none for Radeons. */
#include "libraries/cudnn/plan.h"

enum { WORKSPACE = ROLE_COUNT, BUFFER_COUNT };

static bool search_in(cudnnHandle_t handle, const Plan *p, void *buffers[BUFFER_COUNT], size_t workspace_size) {
  miopenConvAlgoPerf_t best;
  int count = 0;
  Direction d = direction_of(p->result);
  /* Only this function takes a forward convolution's input before its filter. */
  Role first = p->result == Y ? X : d.first, second = p->result == Y ? W : d.second;
  /* The search waits for the device, which would break a capture. */
  if (!buffers[X] || !buffers[W] || !buffers[Y] || !driver.zluda_hold_off_captures()) return false;
  int status = d.find(handle->miopen, p->operands[first].packed, buffers[first], p->operands[second].packed,
                      buffers[second], p->convolution, p->operands[p->result].packed, buffers[p->result], 1, &count,
                      &best, buffers[WORKSPACE], buffers[WORKSPACE] ? workspace_size : 0, false);
  driver.zluda_allow_captures();
  return status == miopenStatusSuccess;
}

/* It runs on scratch tensors, so the program's are left alone. */
bool plan_search(cudnnHandle_t handle, const Plan *p) {
  const Operand *o = p->operands;
  Direction d = direction_of(p->result);
  size_t sizes[BUFFER_COUNT] = {o[X].packed_size, o[W].packed_size, o[Y].packed_size, 0};
  d.workspace_size(handle->miopen, o[d.first].packed, o[d.second].packed, p->convolution, o[p->result].packed,
                   &sizes[WORKSPACE]);
  void *buffers[BUFFER_COUNT];
  for (int i = 0; i < BUFFER_COUNT; i++) buffers[i] = sizes[i] ? queue_allocate(handle->queue, sizes[i]) : NULL;
  bool has_searched = search_in(handle, p, buffers, sizes[WORKSPACE]);
  for (int i = 0; i < BUFFER_COUNT; i++) queue_free(handle->queue, buffers[i]);
  return has_searched;
}
