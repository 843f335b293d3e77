#include "libraries/cudnn/launch.h"

extern const char kernels_ptx[];

static CUresult find_kernel(Kernel *kernel) {
  static Lock lock = LOCK_INITIALIZER;
  static CUlibrary library;
  HOLD(&lock);
  CUkernel found = NULL;
  if (!library) TRY(driver.cuLibraryLoadData(&library, kernels_ptx, NULL, NULL, 0, NULL, NULL, 0));
  TRY(driver.cuLibraryGetKernel(&found, library, kernel->name));
  kernel->found = found;
  return CUDA_SUCCESS;
}

cudnnStatus_t launch(cudnnHandle_t handle, Kernel *kernel, int64_t threads, const void *argument) {
  if (!fits_int(threads)) return UNSUPPORTED("in cuDNN, an operation on 2^31 elements or more");
  unsigned count = (unsigned)threads, blocks = (count + BLOCK_THREADS - 1) / BLOCK_THREADS;
  CUresult status = driver.cuCtxPushCurrent_v2(handle->queue.context);
  REQUIRE_OR(STATUS(EXECUTION_FAILED), status == CUDA_SUCCESS);
  if (!kernel->found) status = find_kernel(kernel);
  if (status == CUDA_SUCCESS) {
    status = driver.cuLaunchKernel((CUfunction)kernel->found, blocks, 1, 1, BLOCK_THREADS, 1, 1, 0,
                                   handle->queue.stream, (void *[]){(void *)argument, &count}, NULL);
  }
  driver.cuCtxPopCurrent_v2(NULL);
  return status == CUDA_SUCCESS ? CUDNN_STATUS_SUCCESS : STATUS(EXECUTION_FAILED);
}

cudnnStatus_t check_floats(cudnnDataType_t type) {
  if (type == OF_FLOAT || type == OF_DOUBLE || type == OF_HALF || type == OF_BFLOAT16) return CUDNN_STATUS_SUCCESS;
  return UNSUPPORTED("in this operation of cuDNN, the type %d", type);
}

Strided strided(const Tensor *tensor, const void *address) {
  Strided result = {.array = array_at(address, tensor->type)};
  for (int i = 0; i < MAX_RANK; i++) {
    result.sizes[i] = i < tensor->rank ? tensor->sizes[i] : 1;
    result.strides[i] = result.sizes[i] > 1 ? tensor->strides[i] : 0;
  }
  return result;
}

static void swap_axes(Strided *t, int one, int other) {
  Strided old = *t;
  t->sizes[one] = old.sizes[other], t->strides[one] = old.strides[other];
  t->sizes[other] = old.sizes[one], t->strides[other] = old.strides[one];
}

/* The kernel's first axis runs fastest, so the axes are sorted by the result's strides. */
cudnnStatus_t run_pointwise(cudnnHandle_t handle, Pointwise p) {
  int64_t count = 1;
  for (int i = 0; i < MAX_RANK; i++) {
    for (int later = i + 1; later < MAX_RANK; later++) {
      if ((uint64_t)p.y.strides[later] - 1 >= (uint64_t)p.y.strides[i] - 1) continue;
      swap_axes(&p.a, i, later);
      swap_axes(&p.b, i, later);
      swap_axes(&p.y, i, later);
    }
    count *= p.y.sizes[i];
  }
  LAUNCH(pointwise, count, p);
  return CUDNN_STATUS_SUCCESS;
}

static Strided row(Array array, int count) { return strided(&(Tensor){array.type, 1, {count}, {1}}, array.at); }

cudnnStatus_t fill(cudnnHandle_t handle, Array to, int count, double value) {
  return run_pointwise(handle, (Pointwise){FILL, .y = row(to, count), .a_scale = value});
}

cudnnStatus_t copy(cudnnHandle_t handle, Array to, Array from, int count) {
  if (!to.at) return CUDNN_STATUS_SUCCESS;
  return run_pointwise(handle, (Pointwise){IDENTITY, row(from, count), .y = row(to, count), .a_scale = 1});
}

cudnnStatus_t upload(cudnnHandle_t handle, void *to, const void *words, size_t count) {
  for (size_t done = 0; done < count; done += BLOCK_THREADS) {
    size_t some = count - done < BLOCK_THREADS ? count - done : BLOCK_THREADS;
    Words piece = {.to = (uint32_t *)to + done};
    memcpy(piece.words, (const uint32_t *)words + done, some * sizeof(uint32_t));
    LAUNCH(set_words, (int64_t)some, piece);
  }
  return CUDNN_STATUS_SUCCESS;
}
