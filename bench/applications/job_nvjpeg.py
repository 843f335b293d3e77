import ctypes
import io

import numpy as np
from job import LIBRARY, ON_GPU, DeviceArray, answer, load, new_handle
from PIL import Image

WIDTH, HEIGHT, QUALITY = 64, 48, 95
INTERLEAVED_RGB, NO_SUBSAMPLING = 5, 0

y, x = np.mgrid[:HEIGHT, :WIDTH]
picture = (128 + 100 * np.sin(np.dstack([x / 5, y / 4, (x + y) / 7]))).astype(np.uint8)


class Planes(ctypes.Structure):
    """An nvjpegImage_t."""

    _fields_ = [("channel", ctypes.c_void_p * 4), ("pitch", ctypes.c_size_t * 4)]


def planes_of(array):
    return ctypes.byref(Planes((array.address,), (3 * WIDTH,)))


def pillow_encode():
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=QUALITY, subsampling=NO_SUBSAMPLING)
    return file.getvalue()


def pillow_decode(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)))


def nvjpeg_decode(call, handle, jpeg):
    state, pixels = new_handle(call, "nvjpegJpegStateCreate", handle), DeviceArray(np.zeros_like(picture))
    call("nvjpegDecode", handle, state, jpeg, ctypes.c_size_t(len(jpeg)), INTERLEAVED_RGB, planes_of(pixels), None)
    return pixels.read()


def nvjpeg_encode(call, handle):
    state, settings = ctypes.c_void_p(), ctypes.c_void_p()
    call("nvjpegEncoderStateCreate", handle, ctypes.byref(state), None)
    call("nvjpegEncoderParamsCreate", handle, ctypes.byref(settings), None)
    call("nvjpegEncoderParamsSetQuality", settings, QUALITY, None)
    call("nvjpegEncoderParamsSetSamplingFactors", settings, NO_SUBSAMPLING, None)
    source = DeviceArray(picture)
    call("nvjpegEncodeImage", handle, state, settings, planes_of(source), INTERLEAVED_RGB, WIDTH, HEIGHT, None)
    jpeg, size = ctypes.create_string_buffer(1 << 16), ctypes.c_size_t(1 << 16)
    call("nvjpegEncodeRetrieveBitstream", handle, state, jpeg, ctypes.byref(size), None)
    source.runtime("cudaDeviceSynchronize")
    return jpeg.raw[: size.value]


if ON_GPU:
    call = load(LIBRARY)
    handle = new_handle(call, "nvjpegCreateSimple")
    answer(decoded=nvjpeg_decode(call, handle, pillow_encode()), encoded=pillow_decode(nvjpeg_encode(call, handle)))
else:
    answer(decoded=pillow_decode(pillow_encode()), encoded=pillow_decode(pillow_encode()))
