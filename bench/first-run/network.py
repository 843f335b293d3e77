# A few steps of training a small network in PyTorch. It prints the loss, and fails unless the CPU agrees.
import copy

import torch
from torch import nn


def train(model, inputs, labels):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    for _ in range(3):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
    return loss.item()


torch.manual_seed(1)
model = nn.Sequential(nn.Linear(16, 32), nn.LayerNorm(32), nn.GELU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 4))
inputs, labels = torch.randn(8, 16), torch.randint(4, (8,))
on_gpu = train(copy.deepcopy(model).cuda(), inputs.cuda(), labels.cuda())
assert abs(on_gpu - train(model, inputs, labels)) < 1e-4
print(f"{on_gpu:.4f}")
