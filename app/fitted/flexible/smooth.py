"""The smooth learners of `auto` as arrays: terms of a basis, kernel regression and networks."""

import numpy as np

from app.stats.arrays import Floats, Ints, State, kernel

HIDDEN = 64  # units in each of a network's two hidden layers
OUTPUTS = 8  # a mean and seven quantiles
MIXTURE = 16.0  # the shape of the gamma mixture of length scales; `_decay` relies on 2**4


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


def kernel_regression(state: State, z: Floats) -> Floats:
    """(rows, 2): the fitted mean, and how crowded with centres the row's neighbourhood is."""
    return _kernel_sums(z, state["columns"], state["gains"], state["centres"], state["loads"])


@kernel(fastmath=True)
def _kernel_sums(z: Floats, columns: Ints, gains: Floats, centres: Floats, loads: Floats) -> Floats:
    found = np.empty((len(z), 2))
    squared = np.empty(len(loads))
    for i in range(len(z)):
        squared[:] = 0
        for j in range(len(columns)):
            value = z[i, columns[j]] * gains[j]
            for c in range(len(loads)):
                squared[c] += (value - centres[j, c]) ** 2
        total, crowd = 0.0, 0.0
        for c in range(len(loads)):
            total += loads[c] * _decay(squared[c])[0]
            crowd += 1 / (0.01 + squared[c]) ** 2
        found[i, 0], found[i, 1] = total, np.log(crowd / len(loads))
    return found


@kernel(fastmath={"contract"})
def network(members: Floats, wide: Floats) -> Floats:
    """(members, rows, outputs). A member is its layers' weights, each followed by its biases.

    BLAS is not used: it would round a row differently in each batch, which single precision shows.
    """
    inputs = wide.astype(np.float32)
    found = np.empty((len(members), len(wide), OUTPUTS), dtype=np.float32)
    lower, upper = np.empty(HIDDEN, dtype=np.float32), np.empty(HIDDEN, dtype=np.float32)
    for m in range(len(members)):
        first = members[m]
        second = first[(wide.shape[1] + 1) * HIDDEN :]
        third = second[(HIDDEN + 1) * HIDDEN :]
        for i in range(len(wide)):
            _layer(inputs[i], first, lower, HIDDEN, 0.0)
            _layer(lower, second, upper, HIDDEN, 0.0)
            _layer(upper, third, found[m, i], OUTPUTS, -np.inf)
    return found


@kernel(inline="always")
def _layer(signal: Floats, weights: Floats, out: Floats, width: int, least: float) -> None:
    biases, whole = weights[len(signal) * width :], len(signal) // 8 * 8
    for j in range(width):
        out[j] = biases[j]
    for k in range(0, whole, 8):  # eight inputs at a time keep the sums in registers
        a, b, c, d = signal[k], signal[k + 1], signal[k + 2], signal[k + 3]
        e, f, g, h = signal[k + 4], signal[k + 5], signal[k + 6], signal[k + 7]
        w = weights[k * width :]
        for j in range(width):
            total = out[j] + a * w[j] + b * w[width + j] + c * w[2 * width + j]
            total = total + d * w[3 * width + j] + e * w[4 * width + j] + f * w[5 * width + j]
            out[j] = total + g * w[6 * width + j] + h * w[7 * width + j]
    for k in range(whole, len(signal)):
        a, w = signal[k], weights[k * width :]
        for j in range(width):
            out[j] += a * w[j]
    for j in range(width):
        out[j] = max(out[j], np.float32(least))
