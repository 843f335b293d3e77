"""Everyday work in PyCUDA, beside NumPy."""

import multiprocessing

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import cumath, curandom, gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel
from pycuda.scan import InclusiveScanKernel

from steps import close, looks_normal, normal, run_steps, step

SOURCE = """
__constant__ float offset;

__global__ void scale(float *values, float factor) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  values[blockIdx.x * blockDim.x + threadIdx.x] = factor * staged[blockDim.x - 1 - threadIdx.x] + offset;
}
"""


def scaled(values, factor, offset=0):
    return factor * values.reshape(-1, 64)[:, ::-1].ravel() + offset


@step
def kernels():
    module, a = SourceModule(SOURCE), normal(256)
    cuda.memcpy_htod(module.get_global("offset")[0], np.float32(5))
    scale, result = module.get_function("scale"), a.copy()
    scale(cuda.InOut(result), np.float32(3), block=(64, 1, 1), grid=(4, 1), shared=256)
    close(result, scaled(a, 3, 5))

    stream, on_device = cuda.Stream(), gpuarray.to_gpu(a)
    start = cuda.Event().record(stream)
    scale.prepare("Pf").prepared_async_call((4, 1), (64, 1, 1), stream, on_device.gpudata, 2, shared_size=256)
    end = cuda.Event().record(stream).synchronize()
    close(on_device.get(), scaled(a, 2, 5))
    assert end.time_since(start) >= 0


@step
def older_launch():
    scale, a = SourceModule(SOURCE).get_function("scale"), normal(256)
    on_device = gpuarray.to_gpu(a)
    scale._set_block_shape(64, 1, 1)
    scale._set_shared_size(256)
    scale._param_setv(0, np.uint64(on_device.ptr).tobytes())
    scale._param_setf(8, 4)
    scale._param_set_size(12)
    scale._launch_grid(4, 1)
    close(on_device.get(), scaled(a, 4))


@step
def arrays():
    a, b = normal(20, 30), normal(20, 30)
    x, y = gpuarray.to_gpu(a), gpuarray.to_gpu(b)
    close((2 * x + y).get(), 2 * a + b)
    close(x[3:9, 5:20].get(), a[3:9, 5:20])
    close(gpuarray.dot(x, y).get(), np.vdot(a, b))


@step
def functions_and_scans():
    a = normal(3000)
    x = gpuarray.to_gpu(a)
    close(cumath.exp(x).get(), np.exp(a))
    close(gpuarray.max(x).get(), a.max())
    ElementwiseKernel("float *x", "x[i] = fabsf(x[i])")(x)
    close(InclusiveScanKernel(np.float32, "a+b")(x).get(), np.abs(a).cumsum())


@step
def random_numbers():
    sample = curandom.rand((4000,)).get()
    looks_normal((sample - 0.5) * 12**0.5)


@step
def contexts():
    other = pycuda.autoinit.device.make_context()
    cuda.Context.attach().detach()
    close(gpuarray.to_gpu(np.ones(3)).get(), np.ones(3))
    other.pop()
    other.detach()
    assert cuda.Context.get_current() == pycuda.autoinit.context


def fill_shared(handle):
    memory = cuda.IPCMemoryHandle(handle)
    cuda.memset_d32(memory, 7, 16)
    cuda.Context.synchronize()
    memory.close()


@step
def sharing():
    shared = gpuarray.zeros(16, np.int32)
    cuda.Context.synchronize()
    worker = multiprocessing.get_context("spawn").Process(
        target=fill_shared, args=(cuda.mem_get_ipc_handle(shared.gpudata),)
    )
    worker.start()
    worker.join()
    close(shared.get(), np.full(16, 7))


if __name__ == "__main__":
    run_steps()
