# Trains a few trees through XGBoost's C API. It prints a prediction, and fails unless the CPU agrees.
import ctypes
import sys

import numpy

xgboost = ctypes.CDLL(f"{sys.prefix}/lib/libxgboost.so")
xgboost.XGBGetLastError.restype = ctypes.c_char_p
Size = ctypes.c_uint64


def call(name, *arguments):
    assert getattr(xgboost, name)(*arguments) == 0, xgboost.XGBGetLastError().decode()


def predictions(device, rows, labels):
    matrix, booster = ctypes.c_void_p(), ctypes.c_void_p()
    missing = ctypes.c_float(numpy.nan)
    call("XGDMatrixCreateFromMat", rows.ctypes, *map(Size, rows.shape), missing, ctypes.byref(matrix))
    call("XGDMatrixSetFloatInfo", matrix, b"label", labels.ctypes, Size(len(labels)))
    call("XGBoosterCreate", ctypes.byref(matrix), Size(1), ctypes.byref(booster))
    for name, value in {"device": device, "tree_method": "hist", "max_depth": "3"}.items():
        call("XGBoosterSetParam", booster, name.encode(), value.encode())
    for iteration in range(3):
        call("XGBoosterUpdateOneIter", booster, iteration, matrix)
    count, values = Size(), ctypes.POINTER(ctypes.c_float)()
    call("XGBoosterPredict", booster, matrix, 0, 0, 0, ctypes.byref(count), ctypes.byref(values))
    return numpy.array(values[: count.value])


rows = numpy.random.default_rng(1).integers(16, size=(200, 4)).astype(numpy.float32)
labels = rows[:, 0] * rows[:, 1] - rows[:, 2]
on_gpu = predictions("cuda", rows, labels)
assert numpy.allclose(on_gpu, predictions("cpu", rows, labels), atol=1e-3)
print(f"{on_gpu[0]:.3f}")
