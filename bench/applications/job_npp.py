import ctypes

import numpy as np
from job import LIBRARY, ON_GPU, DeviceArray, answer, load, random

WIDTH, HEIGHT = 64, 48
REPLICATE = 2
image, other = random.integers(256, size=(2, HEIGHT, WIDTH), dtype=np.uint8)


class Pair(ctypes.Structure):
    """An NppiSize or an NppiPoint."""

    _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]


def with_numpy():
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return dict(
        added=np.minimum(image.astype(int) + other, 255),
        transposed=image.T,
        median=np.median(windows[1:-1, 1:-1], axis=(2, 3)),
        dilated=windows.max(axis=(2, 3)),
        total=image.sum(),
    )


def with_npp():
    # NPP has a library for each family of functions.
    arithmetic, exchange, filters, morphology, statistics = (
        load(f"{LIBRARY}/libnppi{family}.so.12") for family in ("al", "dei", "f", "m", "st")
    )
    source, scratch = DeviceArray(image), DeviceArray(np.zeros(1 << 20, np.uint8))
    whole, inner, window, corner = Pair(WIDTH, HEIGHT), Pair(WIDTH - 2, HEIGHT - 2), Pair(3, 3), Pair(0, 0)
    added, transposed, median, dilated = (
        DeviceArray(np.zeros((size.y, size.x), np.uint8)) for size in (whole, Pair(HEIGHT, WIDTH), inner, whole)
    )
    total, mask = DeviceArray(np.zeros(1)), DeviceArray(np.ones(9, np.uint8))

    arithmetic("nppiAdd_8u_C1RSfs", source, WIDTH, DeviceArray(other), WIDTH, added, WIDTH, whole, 0)
    exchange("nppiTranspose_8u_C1R", source, WIDTH, transposed, HEIGHT, whole)
    filters("nppiFilterMedian_8u_C1R", source, WIDTH, median, inner.x, inner, window, corner, scratch)
    bordered = source, WIDTH, whole, corner
    morphology("nppiDilateBorder_8u_C1R", *bordered, dilated, WIDTH, whole, mask, window, Pair(1, 1), REPLICATE)
    statistics("nppiSum_8u_C1R", source, WIDTH, whole, scratch, total)
    results = dict(added=added, transposed=transposed, median=median, dilated=dilated, total=total)
    return {name: array.read() for name, array in results.items()}


answer(**(with_npp() if ON_GPU else with_numpy()))
