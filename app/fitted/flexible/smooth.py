"""The smooth learners of `auto` as arrays: terms of a basis, kernel regression and networks.

The last two are mostly matrix products, for which BLAS is not used: it rounds a row differently in
each batch. Single precision would show that, and so would the large loads of a close fit.
"""

import numpy as np

from app.stats.arrays import Floats, Ints, State, kernel

HIDDEN = 64  # units in a layer: a network has two, and a kernel's centres fill some
OUTPUTS = 8  # a mean and seven quantiles
MIXTURE = 16.0  # the shape of the gamma mixture of length scales; `_decay` relies on 2**4
OUT_OF_REACH = 1e20  # a squared distance
ROWS = 4  # that pass through a layer together, and share each read of a weight
CACHE_LINE = 64  # bytes
_ZERO = np.float32(0)

Four = tuple[float, float, float, float]


def expand(basis: State, x: Floats, z: Floats) -> Floats:
    """The columns of `z`, then one per term: a ramp along a number, or the flag of one label."""
    return _expand(x, z, basis["inputs"], basis["terms"])


@kernel()
def _expand(x: Floats, z: Floats, inputs: Ints, terms: Floats) -> Floats:
    wide = np.empty((len(x), z.shape[1] + len(inputs)))
    for i in range(len(x)):
        for j in range(z.shape[1]):
            wide[i, j] = z[i, j]
        for k in range(len(inputs)):
            value, low, high = x[i, inputs[k]], terms[k, 0], terms[k, 1]
            if high > low:
                level = min(max((value - low) / (high - low), 0.0), 1.0)
            else:
                level = 1.0 if value == low else 0.0
            centred = (level - terms[k, 2]) * terms[k, 3]
            wide[i, z.shape[1] + k] = 0.0 if np.isnan(value) else centred
    return wide


@kernel(inline="always")
def _decay(squared: float) -> tuple[float, float]:
    """A Matérn-5/2 kernel at a squared distance, and minus twice its derivative.

    Mixing the length scale over a gamma law turns each exponential into a power, which is quick.
    """
    r = np.sqrt(5 * squared)
    base = MIXTURE / (MIXTURE + r)
    power = base * base
    power *= power
    power *= power
    power *= power
    scaled, second = r * base, (MIXTURE + 1) / MIXTURE / 3
    slope = 5 * second * power * base * base * (1 + scaled * (MIXTURE + 2) / MIXTURE)
    return power * (1 + scaled + second * scaled * scaled), slope


@kernel(fastmath=True)
def similarities(products: Floats, row_norms: Floats, centre_norms: Floats) -> None:
    """Turn the inner products of rows and centres into the kernel's values, in place."""
    for i in range(len(products)):
        for j in range(products.shape[1]):
            squared = max(row_norms[i] + centre_norms[j] - 2 * products[i, j], 0.0)
            products[i, j] = _decay(squared)[0]


@kernel(fastmath=True)
def similarity_slopes(products: Floats, norms: Floats) -> Floats:
    slopes = np.empty_like(products)
    for i in range(len(products)):
        for j in range(len(products)):
            slopes[i, j] = _decay(max(norms[i] + norms[j] - 2 * products[i, j], 0.0))[1]
    return slopes


def pack_kernel(columns: Ints, gains: Floats, centres: Floats, loads: Floats) -> State:
    """The centres as layers whose outputs are squared distances, less the row's own square.

    The last layer is filled up with centres that are out of every row's reach.
    """
    units = np.column_stack((-2 * centres, (centres**2).sum(axis=1)))
    units = np.pad(units, ((0, -len(loads) % HIDDEN), (0, 0)))
    units[len(loads) :, -1] = OUT_OF_REACH
    return {
        "columns": columns,
        "gains": gains,
        "layers": units.reshape(-1, HIDDEN, len(columns) + 1).transpose(0, 2, 1).ravel(),
        "loads": np.pad(loads, (0, len(units) - len(loads))).reshape(-1, HIDDEN),
        "count": len(loads),
    }


def kernel_regression(state: State, z: Floats) -> tuple[Floats, Floats]:
    """The fitted mean, and how crowded with centres each row's neighbourhood is."""
    means, crowds = _kernel_sums(
        z, state["columns"], state["gains"], state["layers"], state["loads"], state["count"]
    )
    return means, np.log(crowds)


@kernel(fastmath=True)
def _kernel_sums(
    z: Floats, columns: Ints, gains: Floats, layers: Floats, loads: Floats, count: int
) -> tuple[Floats, Floats]:
    means, crowds = np.zeros(len(z)), np.zeros(len(z))
    points, norms = np.zeros(ROWS * len(columns)), np.zeros(len(z))
    squared = _room(layers)
    for first in range(0, len(z), ROWS):
        rows = min(ROWS, len(z) - first)
        for i in range(rows):
            for j in range(len(columns)):
                points[i * len(columns) + j] = point = z[first + i, columns[j]] * gains[j]
                norms[first + i] += point**2
        for layer in range(len(loads)):
            _layer(points, layers, layer * (len(columns) + 1) * HIDDEN, squared)
            for i in range(rows):
                mean, crowd = 0.0, 0.0
                for c in range(HIDDEN):
                    square = max(norms[first + i] + squared[i * HIDDEN + c], 0.0)
                    mean += loads[layer, c] * _decay(square)[0]
                    crowd += 1 / (0.01 + square) ** 2
                means[first + i] += mean
                crowds[first + i] += crowd / count
    return means, crowds


def network(members: Floats, wide: Floats) -> Floats:
    """(members, rows, outputs). A member is its layers' weights, each followed by its biases."""
    last = members[:, -(HIDDEN + 1) * OUTPUTS :].reshape(-1, HIDDEN + 1, OUTPUTS)
    return _network(members.ravel(), last.transpose(0, 2, 1).copy(), wide)


@kernel(fastmath={"reassoc", "contract"})
def _network(weights: Floats, last: Floats, wide: Floats) -> Floats:
    """`last` is each member's last layer, with a line per output."""
    members, inputs = len(last), wide.shape[1]
    found = np.empty((members, len(wide), OUTPUTS))
    signal = np.empty(ROWS * inputs, dtype=np.float32)
    lower, upper = _room(weights), _room(weights)
    for first in range(0, len(wide), ROWS):
        rows = min(ROWS, len(wide) - first)
        for i in range(ROWS):
            row = first + min(i, rows - 1)  # the last row fills any places that are left
            for j in range(inputs):
                signal[np.uint64(i * inputs + j)] = wide[row, j]
        for m in range(members):
            start = m * len(weights) // members
            _layer(signal, weights, start, lower)
            for j in range(ROWS * HIDDEN):
                lower[j] = max(lower[j], _ZERO)
            _layer(lower, weights, start + (inputs + 1) * HIDDEN, upper)
            for i in range(rows):
                for k in range(OUTPUTS):
                    total = last[m, k, HIDDEN]
                    for j in range(HIDDEN):
                        total += last[m, k, j] * max(upper[i * HIDDEN + j], _ZERO)
                    found[m, first + i, k] = total
    return found


@kernel(inline="always")
def _room(weights: Floats) -> Floats:
    """For a layer's outputs. Vectors are written quicker where they start a cache line."""
    room = np.empty(ROWS * HIDDEN + CACHE_LINE, dtype=weights.dtype)
    start = -np.int64(room.ctypes.data) % CACHE_LINE // room.itemsize
    return room[start : start + ROWS * HIDDEN]


@kernel(fastmath={"contract"})
def _layer(signal: Floats, weights: Floats, start: int, out: Floats) -> None:
    """From `start`, `weights` has a line per input and then one of biases.

    `signal` and `out` hold one row after another. Unsigned indices need no test of their sign.
    """
    inputs = len(signal) // ROWS
    for i in range(ROWS):
        for j in range(HIDDEN):
            out[i * HIDDEN + j] = weights[np.uint64(start + inputs * HIDDEN + j)]
    for k in range(0, inputs - 3, 4):  # four inputs of four rows stay in registers
        a, b = _four(signal, k), _four(signal, inputs + k)
        c, d = _four(signal, 2 * inputs + k), _four(signal, 3 * inputs + k)
        for j in range(HIDDEN):
            at = start + k * HIDDEN + j
            w = (
                weights[np.uint64(at)],
                weights[np.uint64(at + HIDDEN)],
                weights[np.uint64(at + 2 * HIDDEN)],
                weights[np.uint64(at + 3 * HIDDEN)],
            )
            out[j] = _plus_products(out[j], a, w)
            out[HIDDEN + j] = _plus_products(out[HIDDEN + j], b, w)
            out[2 * HIDDEN + j] = _plus_products(out[2 * HIDDEN + j], c, w)
            out[3 * HIDDEN + j] = _plus_products(out[3 * HIDDEN + j], d, w)
    for k in range(inputs // 4 * 4, inputs):
        for i in range(ROWS):
            value = signal[i * inputs + k]
            for j in range(HIDDEN):
                out[i * HIDDEN + j] += value * weights[np.uint64(start + k * HIDDEN + j)]


@kernel()
def _four(signal: Floats, at: int) -> Four:
    a, b = signal[np.uint64(at)], signal[np.uint64(at + 1)]
    return a, b, signal[np.uint64(at + 2)], signal[np.uint64(at + 3)]


@kernel(fastmath={"contract"})
def _plus_products(total: float, s: Four, w: Four) -> float:
    return total + s[0] * w[0] + s[1] * w[1] + s[2] * w[2] + s[3] * w[3]
