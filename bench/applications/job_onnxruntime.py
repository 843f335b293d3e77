import ctypes
import sys

import numpy as np
import onnxruntime
from job import ON_GPU, answer, random
from onnxruntime.datasets import get_example

if ON_GPU:
    # The wheel does not look in conda's folder for them.
    for name in "libcudart.so.13", "libcurand.so.10":
        ctypes.CDLL(f"{sys.prefix}/lib/{name}")

provider = "CUDAExecutionProvider" if ON_GPU else "CPUExecutionProvider"
session = onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=[provider], enable_fallback=False)
(output,) = session.run(None, {"x": random.standard_normal((3, 4, 5), np.float32)})
answer(output=output)
