"""Runs the steps of one framework's check: all of them, or those that the command line names."""

import sys
import time
import traceback

import numpy as np

STEPS = []
random = np.random.default_rng(1)


def step(function):
    STEPS.append(function)
    return function


def normal(*shape, dtype=np.float32):
    values = random.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.standard_normal(shape)
    return values.astype(dtype)


def positive_definite(order, dtype=np.float32):
    root = normal(order, order, dtype=dtype)
    return root @ root.conj().T + order * np.eye(order, dtype=dtype)


def close(got, wanted, tolerance=1e-4):
    """Within the tolerance of the largest wanted value."""
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert got.shape == wanted.shape, f"the shape is {got.shape}, not {wanted.shape}"
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance * max(1, np.abs(wanted).max(initial=0)))


def looks_normal(sample):
    assert abs(sample.mean()) < 0.1 and abs(sample.std() - 1) < 0.1, (sample.mean(), sample.std())


def run_steps():
    chosen = [each for each in STEPS if each.__name__ in sys.argv[1:] or len(sys.argv) == 1]
    failed = 0
    for each in chosen:
        started = time.monotonic()
        try:
            each()
            outcome = "ok  "
        except Exception:
            traceback.print_exc(limit=-3)
            outcome, failed = "FAIL", failed + 1
        print(f"{outcome} {each.__name__} ({time.monotonic() - started:.0f} s)", flush=True)
    print(f"{len(chosen) - failed} passed, {failed} failed")
    sys.exit(failed > 0 or not chosen)
