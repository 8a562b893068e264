"""Measures of boolean arrays, indexed `[y, x]`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def union(masks: Iterable[Mask], like: Mask) -> Mask:
    whole = np.zeros_like(like)
    for mask in masks:
        whole |= mask
    return whole


def share(part: Mask, whole: Mask) -> float:
    """How much of `whole` lies in `part`."""
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


def neighbour(mask: Mask, dx: int, dy: int) -> Mask:
    """For each cell, the one that far away. Beyond the edge there is nothing."""
    reach, (height, width) = max(abs(dx), abs(dy)), mask.shape
    return np.pad(mask, reach)[reach + dy : reach + dy + height, reach + dx : reach + dx + width]


def resting_on(solid: Mask) -> Mask:
    """The open cells with a solid one directly below."""
    return ~solid & neighbour(solid, 0, 1)


def rim(mask: Mask) -> Mask:
    """The cells of a mask that touch its outside."""
    sides = [neighbour(mask, *step) for step in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    inner: Mask = np.logical_and.reduce(sides)
    return mask & ~inner


def largest_region(mask: Mask, weight: Mask) -> Mask:
    """Of the parts that are joined by edges, the one that holds most of `weight`."""
    begins = mask & ~neighbour(mask, -1, 0)
    runs = np.cumsum(begins).reshape(mask.shape) * mask  # Each run in a row has a number.
    parents = list(range(int(runs.max(initial=0)) + 1))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    joined = mask[1:] & mask[:-1]
    joined &= ~neighbour(joined, -1, 0)
    for upper, lower in zip(runs[:-1][joined].tolist(), runs[1:][joined].tolist(), strict=True):
        parents[root(upper)] = root(lower)
    labels = np.array([root(run) for run in range(len(parents))])[runs]
    best: Mask = labels == np.bincount(labels[mask & weight], minlength=1).argmax()
    return best & mask
