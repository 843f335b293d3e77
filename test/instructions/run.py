"""run.py JOBS RESULTS: runs kernels through whichever libcuda.so.1 the loader finds. Both files are gzipped JSON lines."""

import base64
import ctypes
import gzip
import json
import os
import signal
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p

SECONDS_FOR_A_JOB = int(os.environ.get("CASE_SECONDS", 60))
DEFAULT_SHARED_LIMIT = 48 * 1024
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8


class DriverError(Exception):
    pass


def serve(jobs, report):
    driver = ctypes.CDLL("libcuda.so.1")

    def cu(name, *arguments):
        status = getattr(driver, "cu" + name)(*arguments)
        if status != 0:
            raise DriverError(f"cu{name} gave {status}")

    def make(kind, name, *arguments):
        made = kind()
        cu(name, byref(made), *arguments)
        return made

    def to_device(data):
        address = make(c_uint64, "MemAlloc_v2", c_size_t(len(data)))
        cu("MemcpyHtoD_v2", address, data, c_size_t(len(data)))
        return address

    cu("Init", 0)
    cu("CtxSetCurrent", make(c_void_p, "DevicePrimaryCtxRetain", 0))
    for job in jobs:
        signal.alarm(SECONDS_FOR_A_JOB)
        module = make(c_void_p, "ModuleLoadData", job["ptx"].encode())
        kernel = make(c_void_p, "ModuleGetFunction", module, b"test")
        inputs, outputs = to_device(base64.b64decode(job["input"])), to_device(bytes(job["size"]))
        arguments = [inputs, outputs, *map(c_uint64, job.get("integers", []))]
        pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        if job["shared"] > DEFAULT_SHARED_LIMIT:
            cu("FuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, job["shared"])
        cu("LaunchKernel", kernel, job["blocks"], 1, 1, *job["block"], job["shared"], None, pointers, None)
        cu("CtxSynchronize")
        result = ctypes.create_string_buffer(job["size"])
        cu("MemcpyDtoH_v2", result, outputs, c_size_t(job["size"]))
        for release, handle in ("MemFree_v2", inputs), ("MemFree_v2", outputs), ("ModuleUnload", module):
            cu(release, handle)
        report({"output": base64.b64encode(result.raw).decode()})


def run_until_failure(jobs):
    """An error spoils the context, so the jobs run in a child that the first one ends."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        with os.fdopen(writer, "w", buffering=1) as pipe:
            try:
                serve(jobs, lambda result: print(json.dumps(result), file=pipe))
            except DriverError as error:
                print(json.dumps({"error": str(error)}), file=pipe)
        sys.exit()
    os.close(writer)
    with os.fdopen(reader) as pipe:
        results = [json.loads(line) for line in pipe]
    status = os.wait()[1]
    if len(results) < len(jobs) and (status != 0 or not results):
        results.append({"error": f"crashed or hung, with status {status}"})
    return results


def main(jobs_path, results_path):
    with gzip.open(jobs_path, "rt") as file:
        jobs = [json.loads(line) for line in file]
    results = []
    while len(results) < len(jobs):
        results += run_until_failure(jobs[len(results) :])
    lines = [json.dumps({"name": job["name"], "key": job["key"], **result}) for job, result in zip(jobs, results)]
    with open(results_path, "wb") as file:
        file.write(gzip.compress("\n".join(lines).encode() + b"\n", mtime=0))
    for job, result in zip(jobs, results):
        if "error" in result:
            print(f"{job['name']}: {result['error']}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
