"""Regression trees of any library, packed into arrays and walked without branches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, State, kernel

MAX_LEAVES = 2**15  # a node's place in its tree must fit in 16 bits
BLOCK_ROWS = 512  # rows that visit a tree while it is in the processor's cache
LANES = 32  # rows that descend together, so that their memory reads overlap


class Tree(NamedTuple):
    """Split 0 is the root. A child is the number of a split, or ~number of a leaf."""

    column: Ints
    cut: Floats  # a row goes right when its value is above this
    left: Ints
    right: Ints
    leaves: Floats


def pack_sums(sums: Sequence[Sequence[Tree]]) -> State:
    """Each output is the sum of one list of trees."""
    nodes = [_nodes(tree) for trees in sums for tree in trees]
    return {
        "links": np.concatenate([links for links, _ in nodes]),
        "numbers": np.concatenate([numbers for _, numbers in nodes]),
        "starts": np.cumsum([0] + [len(numbers) for _, numbers in nodes]),
        "outputs": np.repeat(np.arange(len(sums)), [len(trees) for trees in sums]),
        "width": len(sums),
    }


def pack_each(trees: Sequence[Tree]) -> State:
    """Each tree is an output of its own."""
    return pack_sums([[tree] for tree in trees])


def _nodes(tree: Tree) -> tuple[Ints, Floats]:
    """Each node is (column, left child) and a number; the right child follows the left.

    Columns count from 1. A leaf is its own child and tests column 0, which holds minus infinity,
    so a row that has arrived stays, and the leaf's number is free to hold its value.
    """
    splits = len(tree.cut)
    lefts = 2 * np.arange(splits) + 1
    place = np.zeros(2 * splits + 1, dtype=np.int64)  # splits from the front, leaves from the back
    place[tree.left], place[tree.right] = lefts, lefts + 1
    at_split, at_leaf = place[:splits], place[splits:][::-1]
    links = np.zeros((len(place), 2), dtype=np.uint16)
    links[at_split, 0], links[at_split, 1], links[at_leaf, 1] = tree.column + 1, lefts, at_leaf
    cut = tree.cut.astype(np.float32)
    numbers = np.empty(len(place), dtype=np.float32)
    numbers[at_split] = np.where(cut > tree.cut, np.nextafter(cut, np.float32(-np.inf)), cut)
    numbers[at_leaf] = tree.leaves
    return links, numbers


def walk(trees: State, z: Floats) -> Floats:
    """(rows, outputs): the sums of the leaves that each row reaches."""
    return _walk(
        trees["links"], trees["numbers"], trees["starts"], trees["outputs"], trees["width"], z
    )


@kernel()
def _walk(
    links: Ints, numbers: Floats, starts: Ints, outputs: Ints, width: int, z: Floats
) -> Floats:
    sums = np.zeros((len(z), width))
    block = np.full((min(len(z), BLOCK_ROWS), z.shape[1] + 1), -np.inf, dtype=np.float32)
    nodes = np.empty(LANES, dtype=np.uint32)
    for first in range(0, len(z), BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(z) - first)
        for i in range(rows):
            for j in range(z.shape[1]):
                block[i, j + 1] = z[first + i, j]
        for tree in range(len(outputs)):
            # Unsigned indices spare the test for a negative one.
            root, output = np.uint64(starts[tree]), np.uint64(outputs[tree])
            for row in range(0, rows, LANES):
                lanes = min(LANES, rows - row)
                for i in range(lanes):
                    nodes[i] = 0
                splitting = True
                while splitting:
                    columns = np.uint16(0)
                    for i in range(lanes):
                        node = root + nodes[i]
                        column = links[node, 0]
                        above = block[np.uint64(row + i), column] > numbers[node]
                        nodes[i] = links[node, 1] + np.uint16(above)
                        columns |= column
                    splitting = bool(columns)
                for i in range(lanes):
                    sums[np.uint64(first + row + i), output] += numbers[root + nodes[i]]
    return sums
