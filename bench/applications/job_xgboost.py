# Through the C API, since conda-forge's CUDA build comes without its Python package.
import ctypes
import json
import math

import numpy as np
from job import LIBRARY, ON_GPU, answer, load, new_handle, random

call = load(LIBRARY, "XGBGetLastError")
Size = ctypes.c_uint64
PREDICTIONS, SHAP_VALUES, INTERACTIONS = 0, 2, 4

rows = random.integers(16, size=(300, 4)).astype(np.float32)
labels = rows[:, 0] * rows[:, 1] - 5 * rows[:, 2]
rows[::17, 1] = np.nan

matrix = new_handle(call, "XGDMatrixCreateFromMat", rows.ctypes, *map(Size, rows.shape), ctypes.c_float(np.nan))
call("XGDMatrixSetFloatInfo", matrix, b"label", labels.ctypes, Size(len(labels)))
booster = new_handle(call, "XGBoosterCreate", ctypes.byref(matrix), Size(1))
for name, value in {"device": "cuda" if ON_GPU else "cpu", "tree_method": "hist", "max_depth": "3"}.items():
    call("XGBoosterSetParam", booster, name.encode(), value.encode())
for iteration in range(3):
    call("XGBoosterUpdateOneIter", booster, iteration, matrix)


def predict(kind):
    settings = dict(type=kind, training=False, iteration_begin=0, iteration_end=0, strict_shape=False)
    shape, rank, values = outputs = ctypes.POINTER(Size)(), Size(), ctypes.POINTER(ctypes.c_float)()
    call("XGBoosterPredictFromDMatrix", booster, matrix, json.dumps(settings).encode(), *map(ctypes.byref, outputs))
    return values[: math.prod(shape[: rank.value])]


answer(predictions=predict(PREDICTIONS), shap=predict(SHAP_VALUES), interactions=predict(INTERACTIONS))
