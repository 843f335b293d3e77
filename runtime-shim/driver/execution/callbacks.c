/* The program's own functions, run in a stream's order. */
#include "driver/execution/stream.h"
#include "driver/graph/capture.h"

#include <stdlib.h>

static void run_host_function(void *data) {
  CUDA_HOST_NODE_PARAMS call = *(CUDA_HOST_NODE_PARAMS *)data;
  free(data);
  this_thread.is_in_callback = true;
  ((hipHostFn_t)call.fn)(call.userData);
  this_thread.is_in_callback = false;
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(function);
  if (stream_is_capturing(stream))
    return capture_node(stream, CU_GRAPH_NODE_TYPE_HOST, &(CUDA_HOST_NODE_PARAMS){function, data}, NULL);
  CUDA_HOST_NODE_PARAMS *call = malloc(sizeof *call);
  if (!call) return CUDA_ERROR_OUT_OF_MEMORY;
  *call = (CUDA_HOST_NODE_PARAMS){function, data};
  CUresult status = HIP(hipLaunchHostFunc, stream->hip, run_host_function, call);
  if (status != CUDA_SUCCESS) free(call);
  return status;
}

/* The mode only says whether the driver's own thread spins or sleeps. */
CUresult cuLaunchHostFunc_v2(CUstream handle, CUhostFn function, void *data, unsigned mode) {
  REQUIRE(mode <= 1);
  return cuLaunchHostFunc(handle, function, data);
}

typedef struct {
  void (*function)(CUstream, CUresult, void *);
  void *data;
  CUstream handle;
  Context *context;
} Callback;

static void run_callback(hipStream_t stream, hipError_t status, void *data) {
  (void)stream;
  Callback callback = *(Callback *)data;
  free(data);
  CUresult outcome = context_after_wait(callback.context, from_hip(status));
  this_thread.is_in_callback = true;
  callback.function(callback.handle, outcome, callback.data);
  this_thread.is_in_callback = false;
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback function, void *data, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(function && flags == 0);
  TRY(capture_check_uncapturable(stream));
  Callback *callback = malloc(sizeof *callback);
  if (!callback) return CUDA_ERROR_OUT_OF_MEMORY;
  *callback = (Callback){(void (*)(CUstream, CUresult, void *))function, data, handle, stream->context};
  CUresult status = HIP(hipStreamAddCallback, stream->hip, run_callback, callback, 0);
  if (status != CUDA_SUCCESS) free(callback);
  return status;
}
