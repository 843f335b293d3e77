"""Training and inference in PyTorch, beside its own CPU backend."""

import copy

import torch
from torch import nn

from steps import close, run_steps, step


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.LSTM(6, 8, 2, batch_first=True, bidirectional=True)
        self.second = nn.GRU(16, 8, batch_first=True)
        self.last = nn.Linear(8, 3)

    def forward(self, x):
        return self.last(self.second(self.first(x)[0])[0][:, -1])


def convolutional():
    layers = [nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Conv2d(8, 4, 3, groups=2), nn.Flatten(), nn.Linear(16, 3)), (4, 3, 8, 8)


def recurrent():
    return Recurrent(), (4, 5, 6)


def transformer():
    layer = nn.TransformerEncoderLayer(16, 2, 32, dropout=0, batch_first=True)
    return nn.Sequential(layer, nn.Flatten(), nn.Linear(96, 3)), (4, 6, 16)


def trainer(model, x, y, compiled=False):
    """A function that takes one step, and gives its loss."""
    optimizer, forward = torch.optim.SGD(model.parameters(), 0.05, 0.9), torch.compile(model) if compiled else model

    def take_step():
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(forward(x), y)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return take_step


def losses_in_graph(take_step, count):
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        losses = [take_step().item()]
    with torch.cuda.graph(graph):
        loss = take_step()
    for _ in range(count - 1):
        graph.replay()
        losses.append(loss.item())
    return losses


def train(network, way):
    torch.manual_seed(1)
    model, shape = network()
    x, y, count = torch.randn(shape), torch.tensor([0, 1, 2, 1]), 4
    ours = trainer(copy.deepcopy(model).cuda(), x.cuda(), y.cuda(), way == "compiled")
    got = losses_in_graph(ours, count) if way == "in_graph" else [ours().item() for _ in range(count)]
    theirs = trainer(model, x, y)
    close(got, [theirs().item() for _ in range(count)])
    assert got[-1] < got[0]


for each_way in "eager", "in_graph", "compiled":
    for each_network in convolutional, recurrent, transformer:
        step(lambda network=each_network, way=each_way: train(network, way)).__name__ = (
            f"{each_network.__name__}_{each_way}"
        )


@step
def recurrent_dropout():
    """The gradient uses the mask of the forward call, and each call has a new one."""
    layer = nn.RNN(1, 200, 2, nonlinearity="relu", bias=False, dropout=0.25).cuda()
    with torch.no_grad():
        layer.weight_ih_l0.fill_(1)
        layer.weight_ih_l1.copy_(torch.eye(200))
    x = torch.ones(1, 5, 1, device="cuda", requires_grad=True)
    y = layer(x)[0]
    y.sum().backward()
    assert 0.2 < (y == 0).float().mean() < 0.3 and not y.equal(layer(x)[0])
    close(y.max().item(), 1 / 0.75)
    close(x.grad.cpu().flatten(), y.detach().sum(2).cpu().flatten())


@step
def sparse_matrices():
    dense, x = torch.randn(20, 20) * (torch.rand(20, 20) < 0.2), torch.randn(20, 3)
    for ours in dense.cuda().to_sparse(), dense.cuda().to_sparse_csr():
        close((ours @ x.cuda()).cpu(), dense @ x)
        close((ours @ ours).to_dense().cpu(), dense @ dense)


@step
def profiler():
    with torch.profiler.profile(activities=torch.profiler.supported_activities()) as profile:
        total = torch.ones(8, device="cuda").sum().item()
    assert total == 8 and "aten::sum" in profile.key_averages().table()


@step
def resnet():
    import timm

    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    torch.manual_seed(1)
    image = nn.functional.interpolate(torch.randn(1, 3, 8, 8), 96, mode="bicubic")
    with torch.no_grad():
        wanted, got = model(image), model.cuda()(image.cuda()).cpu()
    close(got, wanted)
    assert got.argmax() == wanted.argmax()


def double_in_place(tensors, done):
    tensor = tensors.get()
    tensor *= 2
    torch.cuda.synchronize()
    del tensor
    done.set()


@step
def tensors_shared_with_a_worker():
    processes = torch.multiprocessing.get_context("spawn")
    tensors, done = processes.Queue(), processes.Event()
    worker = processes.Process(target=double_in_place, args=(tensors, done))
    worker.start()
    values = torch.arange(100.0).cuda() + 1
    tensors.put(values[10:])
    worker.join()
    assert done.is_set()
    close(values.cpu(), [value if value <= 10 else 2 * value for value in range(1, 101)])


@step
def distilgpt2():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    prompt = AutoTokenizer.from_pretrained("distilbert/distilgpt2")("The capital of France is", return_tensors="pt")
    wanted = model.generate(**prompt, max_new_tokens=4, do_sample=False)
    assert model.cuda().generate(**prompt.to("cuda"), max_new_tokens=4, do_sample=False).cpu().equal(wanted)


if __name__ == "__main__":
    run_steps()
