"""What the Python jobs share: their arguments, their answer, and calls into C."""

import ctypes
import json
import sys

import numpy as np

ON_GPU = sys.argv[1] == "gpu"
LIBRARY = sys.argv[2]
random = np.random.default_rng(1)


def answer(**results):
    print(json.dumps({name: np.asarray(values, float).ravel().tolist() for name, values in results.items()}))


def load(path, last_error=None):
    """Gives a way to call the library's functions by name, which ends the job if one fails."""
    library = ctypes.CDLL(path)

    def call(name, *arguments):
        status = getattr(library, name)(*arguments)
        if status != 0 and last_error:
            getattr(library, last_error).restype = ctypes.c_char_p
            sys.exit(f"{name}: {getattr(library, last_error)().decode()}")
        if status != 0:
            sys.exit(f"{name} gave status {status}")

    return call


def new_handle(call, name, *arguments):
    """For functions whose last parameter receives a handle."""
    handle = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(handle))
    return handle


class DeviceArray:
    """A copy of an array in the GPU's memory. ctypes passes it as its address."""

    def __init__(self, array):
        self.runtime = load(f"{sys.prefix}/lib/libcudart.so.12")
        self.host = np.array(array, order="C")
        self.size = ctypes.c_size_t(self.host.nbytes)
        self._as_parameter_ = self.address = ctypes.c_void_p()
        self.runtime("cudaMalloc", ctypes.byref(self.address), self.size)
        self.runtime("cudaMemcpy", self, self.host.ctypes, self.size, 1)

    def read(self):
        self.runtime("cudaMemcpy", self.host.ctypes, self, self.size, 2)
        return self.host
