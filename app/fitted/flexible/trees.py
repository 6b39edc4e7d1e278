"""Regression trees of any library, packed into arrays and walked without branches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, State, kernel

LANES = 8  # trees that a row descends together, so that their memory reads overlap
BLOCK_ROWS = 2048  # rows that visit those trees while they are in the processor's cache
MANY_ROWS = 32  # these read so much of a tree that it pays to fetch it all, in order
LINE_NODES = 8  # in a line of the cache, which one read fetches

# A row moves `jump` nodes on, and one more if its key in `column` is above `number`. Columns count
# from 1. A leaf has no jump and tests column 0, whose keys are 0, so a row that has arrived stays,
# and the leaf's number is free to hold the bits of its value.
NODE = np.dtype([("column", np.uint16), ("jump", np.uint16), ("number", np.uint32)])


class Tree(NamedTuple):
    """Split 0 is the root. A child is the number of a split, or ~number of a leaf."""

    column: Ints
    cut: Floats  # a row goes right when its value is above this
    left: Ints
    right: Ints
    leaves: Floats  # at most 2**15, so that a jump fits in a node


_NO_SPLITS = np.zeros(0, dtype=np.int64)
NOTHING = Tree(_NO_SPLITS, _NO_SPLITS, _NO_SPLITS, _NO_SPLITS, np.zeros(1))


def pack_sums(sums: Sequence[Sequence[Tree]]) -> State:
    """Each output is the sum of one list of trees."""
    trees = [(output, tree) for output, own in enumerate(sums) for tree in own]
    trees += [(len(sums) - 1, NOTHING)] * (-len(trees) % LANES)
    nodes = [_nodes(tree) for _, tree in trees]
    return {
        "nodes": np.concatenate(nodes),
        "roots": np.cumsum([0, *map(len, nodes)], dtype=np.uint64),  # and the end of the last tree
        "depths": np.array([_depth(own) for own in nodes]).reshape(-1, LANES).max(axis=1),
        "outputs": np.array([output for output, _ in trees], dtype=np.uint64),
        "width": len(sums),
    }


def pack_each(trees: Sequence[Tree]) -> State:
    """Each tree is an output of its own."""
    return pack_sums([[tree] for tree in trees])


def _nodes(tree: Tree) -> Ints:
    """A right child follows its left one, and both come after their parent."""
    splits = len(tree.cut)
    lefts = 2 * np.arange(splits) + 1
    place = np.zeros(2 * splits + 1, dtype=np.int64)  # splits from the front, leaves from the back
    place[tree.left], place[tree.right] = lefts, lefts + 1
    at_split, at_leaf = place[:splits], place[splits:][::-1]
    cut = tree.cut.astype(np.float32)
    cut = np.where(cut > tree.cut, np.nextafter(cut, np.float32(-np.inf)), cut)
    nodes = np.zeros(len(place), dtype=NODE)
    nodes["column"][at_split], nodes["jump"][at_split] = tree.column + 1, lefts - at_split
    nodes["number"][at_split] = _keys(cut[None].astype(float))[0, 1:]
    nodes["number"][at_leaf] = tree.leaves.astype(np.float32).view(np.uint32)
    return nodes


@kernel()
def _depth(nodes: Ints) -> int:
    depths, deepest = np.zeros(len(nodes)), 0.0
    for at in range(len(nodes)):
        left = at + nodes[at].jump
        if left > at:
            depths[left] = depths[left + 1] = depths[at] + 1
        deepest = max(deepest, depths[at])
    return int(deepest)


def walk(trees: State, z: Floats) -> Floats:
    """(rows, outputs): the sums of the leaves that each row reaches."""
    return _walk(
        trees["nodes"], trees["roots"], trees["depths"], trees["outputs"], trees["width"], z
    )


@kernel()
def _walk(nodes: Ints, roots: Ints, depths: Ints, outputs: Ints, width: int, z: Floats) -> Floats:
    sums = np.zeros((len(z), width))
    for first in range(0, len(z), BLOCK_ROWS):
        keys = _keys(z[first : first + BLOCK_ROWS])
        values = np.empty(len(keys) * LANES, dtype=np.float32)
        for group in range(len(depths)):
            tree = group * LANES
            if len(keys) >= MANY_ROWS:
                fetched = 0
                for at in range(roots[tree], roots[tree + LANES], np.uint64(LINE_NODES)):
                    fetched += nodes[at].jump
                values[0] = fetched  # of no use, but the compiler would otherwise skip the reads
            _descend(nodes, roots, tree, depths[group], keys, values)
            _add(values, outputs, tree, first, sums)
    return sums


@kernel()
def _keys(z: Floats) -> Ints:
    """Column 0, then integers in the order of `z` at single precision: they compare quicker."""
    keys = np.empty((len(z), z.shape[1] + 1), dtype=np.uint32)
    for i in range(len(z)):
        keys[i, 0] = 0
        for j in range(z.shape[1]):
            bits = np.float32(z[i, j]).view(np.int32)
            keys[i, j + 1] = 2**31 + bits if bits >= 0 else -bits
    return keys


@kernel()
def _descend(nodes: Ints, roots: Ints, tree: int, depth: int, keys: Ints, values: Floats) -> None:
    """Write the values of the leaves that each row reaches in `LANES` trees, from `tree` on."""
    for i in range(len(keys)):
        # As variables, the lanes stay in registers.
        a, b, c, d = roots[tree], roots[tree + 1], roots[tree + 2], roots[tree + 3]
        e, f, g, h = roots[tree + 4], roots[tree + 5], roots[tree + 6], roots[tree + 7]
        before = np.uint64(0)
        for _ in range(depth):
            a, b = _step(nodes, keys, i, a), _step(nodes, keys, i, b)
            c, d = _step(nodes, keys, i, c), _step(nodes, keys, i, d)
            e, f = _step(nodes, keys, i, e), _step(nodes, keys, i, f)
            g, h = _step(nodes, keys, i, g), _step(nodes, keys, i, h)
            now = a + b + c + d + e + f + g + h
            if now == before:
                break
            before = now
        for lane, leaf in enumerate((a, b, c, d, e, f, g, h)):
            values[i * LANES + lane] = np.uint32(nodes[leaf].number).view(np.float32)


@kernel()
def _add(values: Floats, outputs: Ints, tree: int, first: int, sums: Floats) -> None:
    """Add the values of the leaves that `_descend` found to `sums`, from row `first` on."""
    shared = outputs[tree] == outputs[tree + LANES - 1]
    for i in range(len(values) // LANES):
        row = np.uint64(first + i)
        if shared:
            total = 0.0
            for lane in range(LANES):
                total += values[i * LANES + lane]
            sums[row, outputs[tree]] += total
        else:
            for lane in range(LANES):
                sums[row, outputs[np.uint64(tree + lane)]] += values[i * LANES + lane]


@kernel()
def _step(nodes: Ints, keys: Ints, row: int, at: np.uint64) -> np.uint64:
    """Unsigned indices need no test of their sign."""
    node = nodes[at]
    return np.uint64(at + node.jump + np.uint64(keys[row, node.column] > node.number))
