"""PyTorch's own database of operators, in float32, beside its CPU backend.

Usage: check_operators.py [--samples N] [--shard I/N] [NAME...]. An operator that raises an error has failed, and one that
gives another value than the CPU is wrong. The status is 1 if any is wrong, or if over 2% have failed.
"""

import argparse
import collections
import sys
import time
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_map_only

# Their values are not set, or are drawn by another generator than the CPU's. Only shapes are compared.
UNSET = "empty", "new_empty", "resize"
RANDOM = (
    *("rand", "normal", "uniform", "bernoulli", "multinomial", "cauchy", "exponential", "geometric", "log_normal"),
    *(f"nn.functional.{name}" for name in ("dropout", "alpha_dropout", "feature_alpha", "rrelu", "fractional_max")),
)


def rebuilt_svd(u, s, v):
    return s, (u[..., : s.shape[-1]] * s.unsqueeze(-2)) @ v[..., : s.shape[-1], :]


def rebuilt_eig(values, vectors):
    return power_sums(values), (vectors * values.unsqueeze(-2)) @ torch.linalg.inv(vectors)


def power_sums(values):
    return torch.stack([(values**power).sum(-1) for power in (1, 2, 3)])


# These have several right answers, so what is compared is what all of those share.
INVARIANTS = {
    "linalg.svd": lambda result, sample: rebuilt_svd(*result),
    "svd": lambda result, sample: rebuilt_svd(result.U, result.S, result.V.mH),
    "svd_lowrank": lambda result, sample: result[1],
    "pca_lowrank": lambda result, sample: result[1],
    "linalg.eigh": lambda result, sample: rebuilt_eig(*result),
    "linalg.eig": lambda result, sample: rebuilt_eig(*result),
    "linalg.eigvals": lambda result, sample: power_sums(result),
    "linalg.lstsq": lambda result, sample: result.solution,
    "topk": lambda result, sample: result.values.sort(sample.args[1] if len(sample.args) > 1 else -1).values,
    "sort": lambda result, sample: result.values,
    "mode": lambda result, sample: result.values,
}


def to_cpu(value):
    if isinstance(value, torch.Tensor):
        return value.cpu()
    is_device = isinstance(value, (str, torch.device)) and str(value).startswith("cuda")
    return "cpu" if is_device else value


def answer(op, sample):
    result = op(sample.input, *sample.args, **sample.kwargs)
    return tree_map_only(torch.Tensor, lambda each: each.cpu(), result)


def compare(op, sample):
    """False if the CPU has no answer."""
    on_cpu = sample.transform(to_cpu)
    got = answer(op, sample)
    try:
        wanted = answer(op, on_cpu)
    except Exception:
        return False
    if op.name.startswith(UNSET + RANDOM) or sample.kwargs.get("dropout_p"):
        got, wanted = (tree_map_only(torch.Tensor, lambda each: list(each.shape), both) for both in (got, wanted))
    elif op.name in INVARIANTS:
        got, wanted = (INVARIANTS[op.name](both, on_cpu) for both in (got, wanted))
    torch.testing.assert_close(got, wanted, rtol=1e-3, atol=1e-3, equal_nan=True)
    return True


def outcome_of(op, count):
    try:
        torch.manual_seed(1)
        samples = list(op.sample_inputs("cuda", torch.float32))
        # Spread evenly, and with the last among them, since the first are often empty.
        chosen = samples[:: -max(1, -(-len(samples) // count))]
        compared = [compare(op, sample) for sample in chosen]
        return ("ok" if any(compared) else "ran"), ""
    except AssertionError as error:
        return "WRONG", str(error)
    except Exception as error:
        return "FAIL", str(error)


parser = argparse.ArgumentParser()
parser.add_argument("--samples", type=int, default=4)
parser.add_argument("--shard", default="1/1")
parser.add_argument("names", nargs="*")
options = parser.parse_args()
shard, shards = map(int, options.shard.split("/"))
warnings.simplefilter("ignore")

counts = collections.Counter()
operators = [op for op in op_db if op.supports_dtype(torch.float32, "cuda")]
for op in operators[shard - 1 :: shards]:
    if options.names and op.full_name not in options.names:
        continue
    started = time.monotonic()
    outcome, cause = outcome_of(op, options.samples)
    counts[outcome] += 1
    print(f"{outcome:5} {op.full_name} ({time.monotonic() - started:.0f} s)", " ".join(cause.split())[:300], flush=True)
print(f"{counts['ok']} match, {counts['ran']} have no CPU version, {counts['FAIL']} failed, {counts['WRONG']} are wrong")
sys.exit(counts["WRONG"] > 0 or counts["FAIL"] > 0.02 * counts.total() or not counts)
