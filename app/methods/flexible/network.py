"""A small network that fits a mean and several quantiles at once, trained by Adam.

scikit-learn's has no quantile loss, and spends most of its time in Python at this size.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from app.fitted.flexible.smooth import network
from app.methods.flexible.views import Rows, Views
from app.stats.arrays import Floats, Ints, kernel

Layers = list[list[Floats]]

HIDDEN = (64, 64)
RATE = 0.004
DECAY = 0.05
HUBER = 1.0
MOST_ROWS = 20_000
PATIENCE = 3  # looks
STEPS = 2000
BATCH = 128


class Training:
    """One network in training. What is kept is a running average of its recent weights."""

    def __init__(self, rows: Rows, shares: Floats, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.inputs = rows.z.astype(np.float32)
        self.target, self.weight = rows.target.astype(np.float32), rows.weight.astype(np.float32)
        self.shares = shares
        self.sizes = np.array([rows.z.shape[1], *HIDDEN, 1 + len(shares)])
        blocks = [self._initial(*shape) for shape in pairwise(self.sizes)]
        blocks[-1][:-1] *= 0.1
        blocks[-1][-1] = rows.target.mean(), *np.quantile(rows.target, shares)
        weights = np.concatenate([block.ravel() for block in blocks])
        self.memory = np.zeros((4, len(weights)), dtype=np.float32)
        self.memory[:2] = weights  # the weights, their average, and Adam's two moments
        self.steps = 0

    def _initial(self, inputs: int, outputs: int) -> Floats:
        return self.rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)

    def advance(self, steps: int, batch: int) -> None:
        count = len(self.target)
        passes = [self.rng.permutation(count) for _ in range(steps * batch // count + 1)]
        batches = np.concatenate(passes)[: steps * batch].reshape(steps, batch)
        _descend(
            self.memory, self.sizes, self.inputs, self.target, self.weight, self.shares,
            batches, self.steps, RATE, DECAY, HUBER,
        )  # fmt: skip
        self.steps += steps

    def layers(self) -> Layers:
        ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes)])
        blocks = np.split(self.memory[1].copy(), ends[:-1])
        shaped = [b.reshape(1, -1, size) for b, size in zip(blocks, self.sizes[1:], strict=True)]
        return [[block[:, :-1], block[:, -1:]] for block in shaped]


def pinball(errors: Floats, shares: Floats) -> Floats:
    return np.asarray(errors * (shares - (errors < 0)))


def train(
    views: Views,
    fitted: Callable[[int, int], Rows],
    scored: Sequence[Rows],
    shares: Floats,
) -> list[Layers]:
    """A network per fold, all stopped at one step, then the networks that serve."""

    def begin(k: int) -> Training:
        return Training(fitted(k, MOST_ROWS), shares, views.sample.seed + k)

    def look(k: int) -> float:
        runs[k].advance(stride, batch)
        found = network(runs[k].layers(), inputs[k])[0]
        errors = scored[k].target[:, None] - found
        losses = pinball(errors, np.append(0.5, shares)).sum(axis=1)
        return float(losses @ np.sqrt(scored[k].weight))

    runs = views.map(begin, range(len(scored)))
    inputs = [rows.z.astype(np.float32) for rows in scored]
    batch = int(np.clip(len(runs[-1].target) // 16, 32, BATCH))
    best, taken, kept, misses = np.inf, 0, [], 0
    while runs[0].steps < STEPS and misses < PATIENCE:
        stride = max(20, runs[0].steps // 6)
        loss = sum(views.map(look, range(len(runs))))
        misses += 1
        if loss < best:
            misses = 0 if loss < 0.998 * best else misses
            best, taken, kept = loss, runs[0].steps, [run.layers() for run in runs]
    if not views.sample.rolling:
        return [*kept, together(kept)]
    whole = begin(len(scored))
    whole.advance(taken, batch)
    return [*kept, whole.layers()]


def together(members: list[Layers]) -> Layers:
    return [
        [np.concatenate(parts) for parts in zip(*layer, strict=True)]
        for layer in zip(*members, strict=True)
    ]


@kernel(fastmath=True)
def _descend(
    memory: Floats, sizes: Ints, inputs: Floats, target: Floats, weight: Floats, shares: Floats,
    batches: Ints, done: int, rate: float, decay: float, huber: float,
) -> None:  # fmt: skip
    depth, batch = len(sizes) - 1, batches.shape[1]
    gradient = np.empty(memory.shape[1], dtype=np.float32)
    signals = [np.empty((batch, size), dtype=np.float32) for size in sizes]
    blames = [np.empty((batch, size), dtype=np.float32) for size in sizes]
    blocks, slopes = _blocks(memory[0], sizes), _blocks(gradient, sizes)
    for step in range(len(batches)):
        rows = batches[step]
        for i in range(batch):
            source, copy = inputs[rows[i]], signals[0][i]
            for j in range(len(source)):
                copy[j] = source[j]
        for d in range(depth):
            _forward(signals[d], blocks[d], signals[d + 1], d < depth - 1)
        found, blame = signals[depth], blames[depth]
        for i in range(batch):
            root = np.sqrt(weight[rows[i]])
            error = (found[i, 0] - target[rows[i]]) * root
            blame[i, 0] = min(max(error, -huber), huber) * root / batch
            for k in range(len(shares)):
                blame[i, k + 1] = ((found[i, k + 1] > target[rows[i]]) - shares[k]) * root / batch
        for d in range(depth - 1, -1, -1):
            _backward(signals[d], blocks[d], blames[d + 1], slopes[d], blames[d], d > 0)
        _adam(memory, gradient, done + step + 1, rate, decay)


@kernel()
def _blocks(flat: Floats, sizes: Ints) -> list[Floats]:
    """Each layer's weights as a matrix, whose last row is its biases."""
    blocks, first = [], 0
    for d in range(len(sizes) - 1):
        last = first + (sizes[d] + 1) * sizes[d + 1]
        blocks.append(flat[first:last].reshape(sizes[d] + 1, sizes[d + 1]))
        first = last
    return blocks


@kernel(fastmath=True)
def _forward(signal: Floats, block: Floats, out: Floats, rectify: bool) -> None:
    np.dot(signal, block[:-1], out)
    biases, least = block[-1], np.float32(0 if rectify else -1e30)
    for i in range(len(out)):
        for j in range(len(biases)):
            out[i, j] = max(out[i, j] + biases[j], least)


@kernel(fastmath=True)
def _backward(
    signal: Floats, block: Floats, blame: Floats, slope: Floats, passed: Floats, hidden: bool
) -> None:
    np.dot(signal.T, blame, slope[:-1])
    biases = slope[-1]
    biases[:] = 0
    for i in range(len(blame)):
        for j in range(len(biases)):
            biases[j] += blame[i, j]
    if hidden:
        np.dot(blame, block[:-1].T, passed)
        for i in range(len(passed)):
            for j in range(passed.shape[1]):
                passed[i, j] = passed[i, j] if signal[i, j] > 0 else np.float32(0)


@kernel(fastmath=True)
def _adam(memory: Floats, gradient: Floats, step: int, rate: float, decay: float) -> None:
    weights, average, first, second = memory[0], memory[1], memory[2], memory[3]
    pace = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    kept, newest = np.float32(1 - rate * decay), np.float32(10 / (step + 10))
    quick, slow, tiny = np.float32(0.1), np.float32(0.01), np.float32(1e-12)
    for j in range(len(weights)):
        # `tiny` keeps the moments of idle weights from becoming denormal numbers, which are slow.
        first[j] += quick * (gradient[j] + tiny - first[j])
        second[j] += slow * (gradient[j] * gradient[j] + tiny - second[j])
        weights[j] = kept * weights[j] - pace * first[j] / np.sqrt(second[j])
        average[j] += newest * (weights[j] - average[j])
