"""Everyday work in JAX, beside NumPy and JAX's own CPU backend."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import sparse

from steps import close, looks_normal, normal, positive_definite, run_steps, step

GPU, CPU = jax.devices("gpu")[0], jax.devices("cpu")[0]


def same(function, *arrays, tolerance=1e-4):
    got, wanted = (jax.jit(function)(*jax.device_put(arrays, device)) for device in (GPU, CPU))
    for ours, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(wanted), strict=True):
        assert ours.devices() == {GPU}
        close(ours, theirs, tolerance)


@step
def kernels():
    a = normal(30, 40)
    close(jnp.tanh(jnp.asarray(a)) * 2, np.tanh(a) * 2)
    same(lambda a: lax.scan(lambda carry, row: (carry / 2 + row, carry.sum()), a[0], a), a)
    same(lambda a: lax.while_loop(lambda b: b.max() < 99, lambda b: b * 2, a), a)


@step
def reductions():
    same(lambda a: (a.sum(), a.max(axis=0), a.argmin(axis=1), jnp.cumsum(a, 1), jax.nn.softmax(a)), normal(70, 90))


@step
def sorting_and_indexing():
    same(lambda a: (jnp.sort(a), jnp.argsort(a), lax.top_k(a, 5), a.at[jnp.arange(50) % 7].add(a[:50])), normal(600))


@step
def random_numbers():
    key = jax.random.key(1)
    looks_normal(np.asarray(jax.random.normal(key, (4000,))))
    same(lambda seed: jax.random.uniform(jax.random.key(seed), (100,)), np.int32(3))


@step
def products():
    # By default JAX lets a product of floats round its factors to ten bits.
    same(jnp.matmul, normal(20, 32), normal(32, 16), tolerance=3e-3)
    same(lambda a, b: jnp.einsum("bij,bjk->bik", a, b, precision="highest"), normal(3, 8, 9), normal(3, 9, 5))


@step
def transforms():
    same(lambda a: (jnp.fft.fft(a), jnp.fft.irfft2(jnp.fft.rfft2(a))), normal(12, 16))


@step
def linear_algebra():
    a = positive_definite(10)
    same(lambda a, b: (jnp.linalg.solve(a, b), jnp.linalg.cholesky(a), jnp.linalg.slogdet(a)), a, normal(10, 2))
    same(lambda a: (jnp.linalg.eigh(a)[0], jnp.linalg.svd(a)[1], abs(jnp.linalg.qr(a)[1])), a)
    same(jnp.linalg.inv, np.stack([positive_definite(5) for _ in range(4)]))


@step
def sparse_matrices():
    dense, x = normal(20, 20) * (normal(20, 20) > 1), normal(20, 3)
    close(sparse.BCOO.fromdense(dense) @ x, dense @ x)
    close(sparse.csr_matmat(sparse.csr_fromdense(jnp.asarray(dense)), jnp.asarray(x)), dense @ x)


@step
def gradients():
    def loss(weights, images):
        hidden = jax.nn.relu(lax.conv(images, weights["first"], (1, 1), "SAME") + weights["bias"])
        return (lax.conv(hidden, weights["second"], (2, 2), "VALID") ** 2).mean()

    weights = {"first": normal(4, 3, 3, 3), "bias": normal(4, 1, 1), "second": normal(2, 4, 3, 3)}
    same(jax.value_and_grad(loss), weights, normal(2, 3, 8, 8))
    same(jax.vmap(jax.grad(lambda row: jnp.sin(row).prod())), normal(5, 4))


run_steps()
