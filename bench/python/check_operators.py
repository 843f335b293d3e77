"""PyTorch's own database of operators, beside its CPU backend.

Usage: check_operators.py [--samples N] [--shard I/N] [--dtype T] [--gradients] [NAME...]. An operator that raises an error has failed, and one that
gives another value than the CPU is wrong. The status is 1 if any is wrong, or if over 2% have failed.
"""

import argparse
import collections
import sys
import time
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

# The values of these are not set, or are drawn by another generator than the CPU's. Only shapes are compared.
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
    "linalg.lstsq": lambda result, sample: result[0],
    "topk": lambda result, sample: result.values.sort(sample.args[1] if len(sample.args) > 1 else -1).values,
    "sort": lambda result, sample: result.values,
    "mode": lambda result, sample: result.values,
    # Outside training, only the GPU fills in the statistics.
    "native_batch_norm": lambda result, sample: result[0],
    "_native_batch_norm_legit": lambda result, sample: result[0],
}


def to_cpu(value):
    if isinstance(value, torch.Tensor):
        if value.layout != torch.strided or value.is_conj():
            return value.detach().cpu().requires_grad_(value.requires_grad)
        # With all of its storage, which as_strided can reach.
        place = value.untyped_storage().cpu(), value.storage_offset(), value.shape, value.stride()
        return torch.empty(0, dtype=value.dtype).set_(*place).requires_grad_(value.requires_grad)
    is_device = isinstance(value, (str, torch.device)) and str(value).startswith("cuda")
    return "cpu" if is_device else value


def gradients_of(result, sample):
    def differentiable(tree):
        return [each for each in tree_leaves(tree) if isinstance(each, torch.Tensor) and each.requires_grad]

    losses = [each.to_dense().abs().square().sum() for each in differentiable(result)]
    inputs = differentiable((sample.input, sample.args, sample.kwargs))
    return torch.autograd.grad(losses, inputs, allow_unused=True, materialize_grads=True) if losses else ()


def answer(op, sample):
    result = op(sample.input, *sample.args, **sample.kwargs)
    if options.gradients:
        result = gradients_of(sample.output_process_fn_grad(result), sample)
    return tree_map_only(torch.Tensor, lambda each: each.cpu(), result)


def is_random(op, sample):
    if op.name == "nn.functional.multi_head_attention_forward":
        return sample.args[9] > 0
    return op.name.startswith(RANDOM) or sample.kwargs.get("dropout_p")


def compare(op, sample):
    """False if the CPU has no answer."""
    on_cpu = sample.transform(to_cpu)
    got = answer(op, sample)
    try:
        wanted = answer(op.ref if op.name.startswith("jiterator") else op, on_cpu)
    except Exception:
        return False
    if op.name.startswith(UNSET) or is_random(op, sample):
        got, wanted = (tree_map_only(torch.Tensor, lambda each: list(each.shape), both) for both in (got, wanted))
    elif op.name in INVARIANTS and not options.gradients:
        got, wanted = (INVARIANTS[op.name](both, on_cpu) for both in (got, wanted))
    tolerance = max(1e-3, 16 * torch.finfo(dtype).eps)
    torch.testing.assert_close(got, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
    return True


def outcome_of(op, count):
    try:
        torch.manual_seed(1)
        samples = list(op.sample_inputs("cuda", dtype, requires_grad=options.gradients))
        # Spread evenly, and with the last among them, since the first are often empty.
        chosen = samples[:: -max(1, -(-len(samples) // count))]
        compared = [compare(op, sample) for sample in chosen]
        return ("ok" if any(compared) else "ran"), ""
    except AssertionError as error:
        return "WRONG", str(error)
    except Exception as error:
        return "FAIL", str(error)


parser = argparse.ArgumentParser()
parser.add_argument("--samples", type=int, default=50)
parser.add_argument("--shard", default="1/1")
parser.add_argument("--dtype", default="float32")
parser.add_argument("--gradients", action="store_true")
parser.add_argument("names", nargs="*")
options = parser.parse_args()
shard, shards = map(int, options.shard.split("/"))
dtype = getattr(torch, options.dtype)
warnings.simplefilter("ignore")

counts = collections.Counter()
operators = [op for op in op_db if op.supports_dtype(dtype, "cuda") and (op.supports_autograd or not options.gradients)]
for op in operators[shard - 1 :: shards]:
    if options.names and op.full_name not in options.names:
        continue
    started = time.monotonic()
    outcome, cause = outcome_of(op, options.samples)
    counts[outcome] += 1
    print(f"{outcome:5} {op.full_name} ({time.monotonic() - started:.0f} s)", " ".join(cause.split())[:300], flush=True)
print(f"{counts['ok']} match, {counts['ran']} have no CPU version, {counts['FAIL']} failed, {counts['WRONG']} are wrong")
sys.exit(counts["WRONG"] > 0 or counts["FAIL"] > 0.02 * counts.total() or not counts)
