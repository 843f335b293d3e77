"""Everyday work in Warp, beside NumPy."""

import numpy as np
import warp as wp
import warp.sparse

from steps import close, looks_normal, normal, run_steps, step

wp.set_device("cuda:0")


@wp.kernel
def fall(x: wp.array(dtype=wp.vec3), v: wp.array(dtype=wp.vec3), dt: float):
    i = wp.tid()
    v[i] = v[i] + wp.vec3(0.0, 0.0, -10.0) * dt
    x[i] = x[i] + v[i] * dt


@wp.kernel
def energy(x: wp.array(dtype=float), total: wp.array(dtype=float)):
    wp.atomic_add(total, 0, wp.sin(x[wp.tid()]) * x[wp.tid()])


@wp.kernel
def draw(out: wp.array(dtype=float)):
    state = wp.rand_init(1, wp.tid())
    out[wp.tid()] = wp.randn(state)


@wp.kernel(module="unique")
def count_neighbours(grid: wp.uint64, points: wp.array(dtype=wp.vec3), out: wp.array(dtype=int)):
    point = points[wp.tid()]
    for other in wp.hash_grid_query(grid, point, 0.5):
        if wp.length(points[other] - point) < 0.5:
            out[wp.tid()] += 1


@wp.kernel(module="unique", enable_backward=False)
def tile_product(a: wp.array2d(dtype=float), b: wp.array2d(dtype=float), out: wp.array2d(dtype=float)):
    wp.tile_store(out, wp.tile_matmul(wp.tile_load(a, shape=(8, 16)), wp.tile_load(b, shape=(16, 8))))


@wp.kernel(module="unique")
def count_down(left: wp.array(dtype=int), x: wp.array(dtype=float), factor: float):
    left[0] -= 1
    x[0] *= factor


@step
def kernels_and_graphs():
    start = normal(100, 3)
    x, v = wp.array(start, dtype=wp.vec3), wp.zeros(100, dtype=wp.vec3)
    wp.launch(fall, 100, [x, v, 0.1])
    with wp.ScopedCapture() as capture:
        wp.launch(fall, 100, [x, v, 0.1])
    for _ in range(2):
        wp.capture_launch(capture.graph)
    close(x.numpy(), start + [0, 0, -0.6])


@step
def conditional_graphs():
    left, x = wp.array([5], dtype=int), wp.ones(1, dtype=float)

    def scale_by(factor):
        return lambda: wp.launch(count_down, 1, [left, x, factor])

    with wp.ScopedCapture() as capture:
        wp.capture_while(left, scale_by(2.0))
        wp.capture_if(left, on_true=scale_by(5.0), on_false=scale_by(3.0))
    wp.capture_launch(capture.graph)
    close(x.numpy(), [96])


@step
def gradients():
    values = normal(200)
    x, total = wp.array(values, requires_grad=True), wp.zeros(1, dtype=float, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(energy, 200, [x, total])
    tape.backward(total)
    close(total.numpy(), [(np.sin(values) * values).sum()])
    close(x.grad.numpy(), np.cos(values) * values + np.sin(values))


@step
def random_numbers():
    out = wp.empty(4000, dtype=float)
    wp.launch(draw, 4000, [out])
    looks_normal(out.numpy())


@step
def reductions_and_sorting():
    values = normal(1000)
    close(wp.utils.array_sum(wp.array(values)), values.sum())
    sums = wp.empty(1000, dtype=float)
    wp.utils.array_scan(wp.array(values), sums)
    close(sums.numpy(), values.cumsum())
    keys, order = wp.array(np.tile(values, 2)), wp.array(np.arange(2000, dtype=np.int32))
    wp.utils.radix_sort_pairs(keys, order, 1000)
    close(order.numpy()[:1000], values.argsort())


@step
def neighbours():
    values = normal(200, 3)
    points, grid, out = wp.array(values, dtype=wp.vec3), wp.HashGrid(16, 16, 16), wp.zeros(200, dtype=int)
    grid.build(points, 0.5)
    wp.launch(count_neighbours, 200, [grid.id, points, out])
    close(out.numpy(), (np.linalg.norm(values[:, None] - values, axis=2) < 0.5).sum(axis=1))


@step
def tiles():
    a, b, out = normal(8, 16), normal(16, 8), wp.zeros((8, 8), dtype=float)
    wp.launch_tiled(tile_product, dim=[1], inputs=[wp.array(a), wp.array(b), out], block_dim=64)
    close(out.numpy(), a @ b)


@step
def sparse_matrices():
    dense, x = normal(20, 20) * (normal(20, 20) > 1), normal(20)
    rows, columns = dense.nonzero()
    indexes = [wp.array(each, dtype=int) for each in (rows, columns)]
    matrix = warp.sparse.bsr_from_triplets(20, 20, *indexes, wp.array(dense[rows, columns]))
    close((matrix @ wp.array(x)).numpy(), dense @ x)


run_steps()
