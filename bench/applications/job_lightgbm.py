# Through the C API, since conda-forge's CUDA build comes without its Python package.
import ctypes

import numpy as np
from job import LIBRARY, ON_GPU, answer, load, new_handle, random

call = load(LIBRARY, "LGBM_GetLastError")
FLOAT32, ROW_MAJOR, NORMAL, ALL_ITERATIONS = 0, 1, 0, (0, -1)

# LightGBM sizes a buffer by the root's blocks, and overruns it when a smaller leaf has more. 320 rows give the most.
rows = random.integers(16, size=(320, 4)).astype(np.float32)
labels = rows[:, 0] * rows[:, 1] - 5 * rows[:, 2]
settings = f"device_type={'cuda' if ON_GPU else 'cpu'} num_leaves=6 learning_rate=0.5 verbosity=-1".encode()

matrix = rows.ctypes, FLOAT32, *rows.shape, ROW_MAJOR
dataset = new_handle(call, "LGBM_DatasetCreateFromMat", *matrix, settings, None)
call("LGBM_DatasetSetField", dataset, b"label", labels.ctypes, len(labels), FLOAT32)
booster = new_handle(call, "LGBM_BoosterCreate", dataset, settings)
for _ in range(3):
    call("LGBM_BoosterUpdateOneIter", booster, ctypes.byref(ctypes.c_int()))

predictions, count = np.zeros(len(rows)), ctypes.c_int64()
output = ctypes.byref(count), predictions.ctypes
call("LGBM_BoosterPredictForMat", booster, *matrix, NORMAL, *ALL_ITERATIONS, b"", *output)
answer(predictions=predictions)
