"""A small VGG-style network, trained from scratch on grey pictures. It lives for one fold and is never saved."""

import math
import threading

import numpy as np
import torch
from torch import Tensor, nn

from phenotree.core.arrays import Floats
from phenotree.groups.classifiers import Problem

_WIDTHS = (16, 32, 64, 64, 128)
_BATCH, _LEARNED_LOSS, _LEAST_STEPS = 32, 0.05, 100
_ASCENT_STEPS = 40

_seeding = threading.Lock()


def _network(side: int, classes: int, seed: int) -> nn.Module:
    with _seeding, torch.random.fork_rng(devices=[]):  # PyTorch draws first weights from one shared generator
        torch.manual_seed(seed)
        layers: list[nn.Module] = []
        for before, width in zip((1, *_WIDTHS), _WIDTHS, strict=False):
            layers += [
                nn.Conv2d(before, width, 3, padding=1, bias=False),
                nn.MaxPool2d(2),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            ]
        network = nn.Sequential(*layers, nn.Flatten(), nn.Linear(_WIDTHS[-1] * (side >> len(_WIDTHS)) ** 2, classes))
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def _pictures(rows: Floats) -> Tensor:
    side = math.isqrt(rows.shape[1])
    return torch.tensor(rows, dtype=torch.float32).reshape(-1, 1, side, side)


def _train(problem: Problem) -> nn.Module:
    """Stop once the training pictures are learned; the test pictures play no part."""
    torch.set_num_threads(1)
    rng, pictures, classes = (
        np.random.default_rng(problem.seed),
        _pictures(problem.train),
        torch.tensor(problem.classes),
    )
    network = _network(pictures.shape[-1], len(problem.priors), problem.seed)
    # Every class weighs the same in the loss, however few its pictures.
    loss_of, optimiser = (
        nn.CrossEntropyLoss(1 / classes.bincount().float()),
        torch.optim.AdamW(network.parameters(), 1e-3),
    )
    batches = math.ceil(len(pictures) / _BATCH)
    for epoch in range(1, problem.epochs + 1):
        total = 0.0
        for rows in np.array_split(rng.permutation(len(pictures)), batches):
            flipped = torch.tensor(rng.random(len(rows)) < 0.5)[:, None, None, None]
            loss = loss_of(network(torch.where(flipped, pictures[rows].flip(3), pictures[rows])), classes[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item()
        if total / batches < _LEARNED_LOSS and epoch * batches >= _LEAST_STEPS:
            break
    # Running averages lag behind the weights, so normalisation is measured afresh.
    torch.optim.swa_utils.update_bn(
        pictures[rng.permutation(len(pictures))].tensor_split(math.ceil(batches / 8)), network
    )
    return network.eval().requires_grad_(False)


def _optimised_towards_each_class(network: nn.Module, mean: Tensor, classes: int) -> Floats:
    """Climb each class's score from the mean picture. Steps are blurred, or they would be noise to the eye."""
    pictures = mean.repeat(classes, 1, 1, 1)
    for _ in range(_ASCENT_STEPS):
        scores = network(pictures.requires_grad_())
        [slope] = torch.autograd.grad((scores.diagonal() - scores.mean(dim=1)).sum(), pictures)
        slope = nn.functional.avg_pool2d(nn.functional.avg_pool2d(slope, 7, 1, 3), 7, 1, 3)
        pictures = (pictures.detach() + 0.025 * slope / (slope.std(dim=(2, 3), keepdim=True) + 1e-12)).clamp(0, 1)
    return pictures.flatten(1).numpy().astype(float)


def cnn(problem: Problem) -> Floats:
    """The traits are the pixels of a square, from 0 to 1."""
    network = _train(problem)
    if problem.portraits is not None:
        problem.portraits.extend(
            _optimised_towards_each_class(network, _pictures(problem.train.mean(axis=0)[None]), len(problem.priors))
        )
    scores = [
        (network(part).softmax(1) + network(part.flip(3)).softmax(1)) / 2
        for part in torch.split(_pictures(problem.test), _BATCH)
    ]
    return torch.cat(scores).numpy().astype(float)
