"""Everyday work in CuPy, beside NumPy and SciPy."""

import cupy as cp
import cupyx.scipy.linalg
import cupyx.scipy.ndimage
import cupyx.scipy.sparse
import cupyx.scipy.sparse.linalg
import numpy as np
import scipy.linalg
import scipy.ndimage
import scipy.sparse

from steps import close, looks_normal, normal, positive_definite, run_steps, step


def same(function, *arrays, tolerance=1e-4):
    """`function` is given the module first."""
    close(cp.asnumpy(function(cp, *map(cp.asarray, arrays))), function(np, *arrays), tolerance)


@step
def elementwise():
    same(lambda xp, a, b: xp.where(a > b, xp.exp(a) * b, xp.sqrt(abs(a))), normal(30, 40), normal(40))
    same(lambda xp, a: (a.astype(xp.float16) * 2).astype(xp.int32), normal(100))


@step
def kernels():
    a = normal(300)
    squares = cp.ElementwiseKernel("T x", "T y", "y = x * x", "squares")
    close(squares(cp.asarray(a)).get(), a * a)
    norm = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
    close(norm(cp.asarray(a)).get(), np.linalg.norm(a))
    code = "__constant__ float k[1]; template <class T> __global__ void scale(T *a) { a[threadIdx.x] *= k[0]; }"
    module, b = cp.RawModule(code=code, name_expressions=["scale<float>"]), cp.asarray(a)
    cp.ndarray(1, cp.float32, module.get_global("k"))[:] = 3
    kernel = module.get_function("scale<float>")
    kernel((1,), (300,), (b,))
    close(b.get(), 3 * a)
    assert kernel.num_regs > 0
    close(cp.fuse(kernel_name="fused")(lambda x: (x * x + 1).sum())(cp.asarray(a)).get(), (a * a + 1).sum())


@step
def reductions():
    a = normal(70, 90)
    same(lambda xp, a: xp.stack([a.sum(), a.max(), a.std(), a.argmin().astype(a.dtype)]), a)
    same(lambda xp, a: a.mean(axis=0), a)
    same(lambda xp, a: xp.cumsum(a), a)
    same(lambda xp, a: xp.histogram(a, 10)[0], a)


@step
def sorting_and_indexing():
    a = normal(3000)
    same(lambda xp, a: xp.sort(a), a)
    same(lambda xp, a: xp.argsort(a.reshape(30, 100)), a)
    same(lambda xp, a: xp.unique((a * 5).astype(xp.int32)), a)
    same(lambda xp, a: xp.concatenate([a[a > 1], a[xp.arange(9) ** 2]]), a)


@step
def random_numbers():
    cp.random.seed(1)
    looks_normal(cp.random.randn(4000).get())
    looks_normal(cp.random.default_rng(1).standard_normal(4000).get())
    assert sorted(cp.random.permutation(50).tolist()) == list(range(50))


@step
def products():
    for dtype in np.float32, np.complex128:
        same(lambda xp, a, b: a @ b, normal(3, 20, 30, dtype=dtype), normal(3, 30, 10, dtype=dtype))
        same(lambda xp, a, b: a.dot(b), normal(20, 30, dtype=dtype), normal(30, dtype=dtype))
    same(lambda xp, a, b: a @ b, normal(16, 16, dtype=np.float16), normal(16, 8, dtype=np.float16), tolerance=1e-2)
    same(lambda xp, a, b: xp.einsum("ijk,kj->i", a, b), normal(4, 5, 6), normal(6, 5))


@step
def transforms():
    same(lambda xp, a: xp.fft.fft(a), normal(3, 60, dtype=np.complex64))
    same(lambda xp, a: xp.fft.irfft2(xp.fft.rfft2(a) * 2), normal(12, 16))
    a = normal(20, 20)
    close(cupyx.scipy.ndimage.gaussian_filter(cp.asarray(a), 1.5).get(), scipy.ndimage.gaussian_filter(a, 1.5))


@step
def solvers():
    for dtype in np.float32, np.complex128:
        a, b = positive_definite(12, dtype), normal(12, 3, dtype=dtype)
        same(lambda xp, a, b: xp.linalg.solve(a, b), a, b)
        same(lambda xp, a: xp.linalg.cholesky(a), a)
    same(lambda xp, a: xp.linalg.inv(a), np.stack([positive_definite(6) for _ in range(3)]))
    same(lambda xp, a: xp.linalg.slogdet(a)[1], positive_definite(9))
    same(lambda xp, a, b: xp.linalg.lstsq(a, b, rcond=None)[0], normal(14, 5), normal(14))
    a, b = np.tril(positive_definite(8)), normal(8)
    got = cupyx.scipy.linalg.solve_triangular(cp.asarray(a), cp.asarray(b), lower=True)
    close(got.get(), scipy.linalg.solve_triangular(a, b, lower=True))


@step
def decompositions():
    a = normal(14, 9)
    same(lambda xp, a: abs(xp.linalg.qr(a)[1]), a)
    u, s, v = cp.linalg.svd(cp.asarray(a), full_matrices=False)
    close(s.get(), np.linalg.svd(a)[1])
    close((u * s @ v).get(), a)
    a = positive_definite(10, np.float64)
    values, vectors = cp.linalg.eigh(cp.asarray(a))
    close(values.get(), np.linalg.eigvalsh(a))
    close((vectors * values @ vectors.T).get(), a)


@step
def sparse_matrices():
    a = scipy.sparse.random(40, 40, 0.1, "csr", np.float32, 1)
    ours, x = cupyx.scipy.sparse.csr_matrix(a), normal(40, 3)
    close((ours @ cp.asarray(x[:, 0])).get(), a @ x[:, 0])
    close((ours.T @ cp.asarray(x)).get(), a.T @ x)
    close((ours @ ours + ours).toarray().get(), (a @ a + a).toarray())
    close(ours.tocoo().tocsc().toarray().get(), a.toarray())
    close(cupyx.scipy.sparse.csr_matrix(cp.asarray(a.toarray())).toarray().get(), a.toarray())
    system = (a @ a.T + scipy.sparse.eye(40, dtype=np.float32)).tocsr()
    solution, _ = cupyx.scipy.sparse.linalg.cg(cupyx.scipy.sparse.csr_matrix(system), cp.asarray(x[:, 0]))
    close(system @ solution.get(), x[:, 0])


@step
def streams_and_graphs():
    a = cp.ones(100, cp.float32)
    a *= 2
    cp.cuda.Device().synchronize()
    with cp.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        a *= 2
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch()
        stream.synchronize()
    close(a.get(), np.full(100, 16))


run_steps()
