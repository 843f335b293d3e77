"""Runs both of PyTorch's fused attentions forwards and backwards, and fails unless the CPU agrees."""

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention


def attend(tensors):
    *inputs, gradient = tensors
    result = scaled_dot_product_attention(*(each.requires_grad_() for each in inputs), is_causal=True)
    return [result, *torch.autograd.grad(result, inputs, gradient)]


torch.manual_seed(1)
halves = [torch.randn(1, 2, 384, 128).half() for _ in range(4)]
wanted = attend([each.float() for each in halves])
for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION):
    with sdpa_kernel(backend):
        got = attend([each.cuda() for each in halves])
    torch.testing.assert_close([each.cpu().float() for each in got], wanted, rtol=0, atol=5e-3)
