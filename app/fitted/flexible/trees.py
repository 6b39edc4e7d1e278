"""Regression trees of any library, packed into arrays and walked without branches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, State, kernel

MAX_LEAVES = 2**15  # a node's place in its tree must fit in 16 bits
BLOCK_ROWS = 256  # rows that visit a tree while it is in the processor's cache
LANES = 16  # rows that descend together, so that their memory reads overlap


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
    starts = np.cumsum([0] + [len(numbers) for _, numbers in nodes[:-1]])
    outputs = np.repeat(np.arange(len(sums)), [len(trees) for trees in sums])
    return {
        "links": np.concatenate([links for links, _ in nodes]).ravel(),
        "numbers": np.concatenate([numbers for _, numbers in nodes]),
        "layout": np.column_stack((starts, [_depth(links) for links, _ in nodes], outputs)),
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


@kernel()
def _depth(links: Ints) -> int:
    depths = np.zeros(len(links), dtype=np.int64)
    for node in range(len(links)):  # a parent comes before its children
        if links[node, 0]:
            depths[links[node, 1] : links[node, 1] + 2] = depths[node] + 1
    return int(depths.max())


def walk(trees: State, z: Floats) -> Floats:
    """(rows, outputs): the sums of the leaves that each row reaches."""
    return _walk(trees["links"], trees["numbers"], trees["layout"], trees["width"], z)


@kernel()
def _walk(links: Ints, numbers: Floats, layout: Ints, width: int, z: Floats) -> Floats:
    sums = np.empty((len(z), width))
    block = np.empty((z.shape[1] + 1) * BLOCK_ROWS, dtype=np.float32)  # column after column
    block[:BLOCK_ROWS] = -np.inf
    nodes = np.empty(BLOCK_ROWS, dtype=np.uint32)
    for first in range(0, len(z), BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(z) - first)
        for i in range(rows):
            for j in range(z.shape[1]):
                block[(j + 1) * BLOCK_ROWS + i] = z[first + i, j]
        totals = np.zeros((width, rows))
        for tree in range(len(layout)):
            start, depth, output = layout[tree, 0], layout[tree, 1], layout[tree, 2]
            own, total = numbers[start:], totals[output]
            _descend(links[2 * start :], own, depth, block, nodes, rows)
            for i in range(rows):
                total[i] += own[nodes[i]]
        for i in range(rows):
            for output in range(width):
                sums[first + i, output] = totals[output, i]
    return sums


@kernel(inline="always")
def _descend(
    links: Ints, numbers: Floats, depth: int, block: Floats, nodes: Ints, rows: int
) -> None:
    """Move `nodes` to the leaves of one tree. Unsigned indices need no test of their sign."""
    first_column = block[links[0] * BLOCK_ROWS :]
    for i in range(rows):
        nodes[i] = links[1] + (first_column[i] > numbers[0])
    for first in range(0, rows, LANES):
        for _ in range(depth - 1):
            splitting = np.uint16(0)
            for i in range(np.uint64(first), np.uint64(min(first + LANES, rows))):
                link = np.uint64(2 * nodes[i])
                column = links[link]
                above = block[np.uint64(column * BLOCK_ROWS) + np.uint64(i)] > numbers[nodes[i]]
                nodes[i] = links[link + np.uint64(1)] + above
                splitting |= column
            if not splitting:
                break
