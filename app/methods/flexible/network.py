"""A small network that fits a mean and several quantiles at once, trained by Adam.

scikit-learn's has no quantile loss, and spends most of its time in Python at this size.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from app.fitted.flexible.panel import SHARES
from app.fitted.flexible.smooth import HIDDEN, OUTPUTS, expand, network
from app.methods.flexible.views import View, Views
from app.stats.arrays import Floats, Ints, State, chunks, kernel

RATE = 0.004
DECAY = 0.05
HUBER = 0.3  # the mean's loss is squared up to this error, and then straight
LARGEST_BATCH = 128
WINDOW_ROWS = 8192  # the most that are widened at a time
PATIENCE = 3  # looks at the held-out loss
WORTHWHILE = 0.998  # a look must bring the loss under this share of the best


class Training:
    """One view's network. What is kept is a running average of its recent weights."""

    def __init__(self, view: View, basis: State, shares: Floats, seed: int) -> None:
        self.view, self.basis, self.rng = view, basis, np.random.default_rng(seed)
        self.emphasis = _emphasis(shares, basis)
        self.sizes = np.array([len(self.emphasis), HIDDEN, HIDDEN, OUTPUTS])
        blocks = [
            self.rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)
            for inputs, outputs in pairwise(self.sizes)
        ]
        self.windows = len(view.train) // WINDOW_ROWS + 1
        self.window = self._window(0)
        blocks[-1][:-1] *= 0.1
        blocks[-1][-1] = np.quantile(self.window[1], [0.5, *SHARES])
        weights = np.concatenate([block.ravel() for block in blocks])
        # The weights, their average, and Adam's two moments.
        self.memory = np.array([weights, weights, 0 * weights, 0 * weights], dtype=np.float32)
        self.batch = int(np.clip(len(view.sample.y) // 20, 32, LARGEST_BATCH))
        self.steps = self.turns = 0

    def advance_to(self, steps: int) -> None:
        while self.steps < steps:
            count = len(self.window[1])
            taken = min(steps - self.steps, WINDOW_ROWS // self.batch)
            passes = [self.rng.permutation(count) for _ in range(taken * self.batch // count + 1)]
            batches = np.concatenate(passes)[: taken * self.batch].reshape(taken, self.batch)
            _descend(self.memory, self.sizes, *self.window, batches, self.steps)
            self.steps, self.turns = self.steps + taken, self.turns + 1
            if self.windows > 1:
                self.window = self._window(self.turns % self.windows)

    def member(self) -> Floats:
        """The averaged weights, for inputs without their emphasis."""
        weights: Floats = self.memory[1].copy()
        weights[: len(self.emphasis) * HIDDEN] *= self.emphasis.repeat(HIDDEN)
        return weights

    def held_out_loss(self) -> float:
        rows, members, loss = self.view.scored, self.member()[None], 0.0
        for piece in chunks(len(rows.z)):
            said = network(members, expand(self.basis, rows.x[piece], rows.z[piece]))[0]
            errors = rows.target[piece, None] - said
            pinball = errors * (np.append(0.5, SHARES) - (errors < 0))
            loss += pinball.sum(axis=1) @ np.sqrt(rows.weight[piece])
        return float(loss)

    def _window(self, k: int) -> tuple[Floats, Floats, Floats]:
        rows = self.view.fitted(slice(k, None, self.windows))
        inputs = np.empty((len(rows.z), len(self.emphasis)), dtype=np.float32)
        for piece in chunks(len(inputs)):
            inputs[piece] = expand(self.basis, rows.x[piece], rows.z[piece])
        inputs *= self.emphasis.astype(np.float32)
        return inputs, rows.target, rows.weight


def fit_networks(views: Views, bases: list[State], shares: list[Floats]) -> list[Floats]:
    """Each view's members. All stop at one step: a fold that chose its own would flatter itself.

    The folds' networks serve together, unless they have seen only the past.
    """

    def begin(k: int) -> Training:
        return Training(views.all[k], bases[k], shares[k], views.sample.seed + k)

    def look(run: Training, steps: int) -> float:
        run.advance_to(steps)
        return run.held_out_loss()

    runs = views.map(begin, range(len(views.folds)))
    best, best_steps, members, misses = np.inf, 0, [run.member() for run in runs], 0
    for steps in _looks(len(views.sample.y)):
        loss = sum(views.map(partial(look, steps=steps), runs))
        misses = 0 if loss < WORTHWHILE * best else misses + 1
        if loss < best:
            best, best_steps, members = loss, steps, [run.member() for run in runs]
        if misses == PATIENCE:
            break
    serving = members
    if views.sample.rolling:
        whole = begin(len(runs))
        whole.advance_to(best_steps)
        serving = [whole.member()]
    return [*(member[None] for member in members), np.array(serving)]


def _looks(rows: int) -> list[int]:
    """The steps at which to look, ever farther apart. A longer table is worth more of them."""
    most, steps = 2200 * np.clip(rows / 8000, 1, 50) ** 0.5, [20]
    while steps[-1] < most:
        steps.append(steps[-1] + max(20, steps[-1] // 5))
    return steps


def _emphasis(shares: Floats, basis: State) -> Floats:
    """Inputs that boosting found idle are turned down, so that the network fits less noise."""
    sizes = (shares / (shares.sum() + 1e-300) + 0.03 / len(shares)) ** 0.25
    sizes /= np.sqrt(np.mean(sizes**2))
    return np.append(sizes, sizes[basis["inputs"]])


# No fastmath: with it, nested kernels round one way when just compiled and another way when loaded
# from the cache, and a seed would not repeat its model.
@kernel()
def _descend(
    memory: Floats,
    sizes: Ints,
    inputs: Floats,
    target: Floats,
    weight: Floats,
    batches: Ints,
    done: int,
) -> None:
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
            blame[i, 0] = min(max(error, -HUBER), HUBER) * root / batch
            for k in range(len(SHARES)):
                blame[i, k + 1] = ((found[i, k + 1] > target[rows[i]]) - SHARES[k]) * root / batch
        for d in range(depth - 1, -1, -1):
            _backward(signals[d], blocks[d], blames[d + 1], slopes[d], blames[d], d > 0)
        _adam(memory, gradient, done + step + 1)


@kernel()
def _blocks(flat: Floats, sizes: Ints) -> list[Floats]:
    """Each layer's weights as a matrix, whose last row is its biases."""
    blocks, first = [], 0
    for d in range(len(sizes) - 1):
        last = first + (sizes[d] + 1) * sizes[d + 1]
        blocks.append(flat[first:last].reshape(sizes[d] + 1, sizes[d + 1]))
        first = last
    return blocks


@kernel()
def _forward(signal: Floats, block: Floats, out: Floats, rectify: bool) -> None:
    np.dot(signal, block[:-1], out)
    biases, least = block[-1], np.float32(0 if rectify else -1e30)
    for i in range(len(out)):
        for j in range(len(biases)):
            out[i, j] = max(out[i, j] + biases[j], least)


@kernel()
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


@kernel()
def _adam(memory: Floats, gradient: Floats, step: int) -> None:
    weights, average, first, second = memory[0], memory[1], memory[2], memory[3]
    pace = np.float32(RATE * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    kept, newest = np.float32(1 - RATE * DECAY), np.float32(10 / (step + 10))
    quick, slow, tiny = np.float32(0.1), np.float32(0.01), np.float32(1e-12)
    for j in range(len(weights)):
        # `tiny` keeps the moments of idle weights from becoming denormal numbers, which are slow.
        first[j] += quick * (gradient[j] + tiny - first[j])
        second[j] += slow * (gradient[j] * gradient[j] + tiny - second[j])
        weights[j] = kept * weights[j] - pace * first[j] / np.sqrt(second[j])
        average[j] += newest * (weights[j] - average[j])
