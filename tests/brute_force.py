"""Small games solved straight from their definitions, with no shortcut but a memo."""

import functools
import itertools
from fractions import Fraction

import numpy as np
from scipy.optimize import linprog


def sequential_rademacher(table, rounds):
    columns = [tuple(Fraction(str(value)) for value in column) for column in np.transpose(table)]

    @functools.cache
    def average(sums, left):
        if not left:
            return max(sums)
        return max(
            sum(
                average(tuple(s + sign * v for s, v in zip(sums, column, strict=True)), left - 1)
                for sign in (-1, 1)
            )
            / 2
            for column in columns
        )

    return average((0,) * len(table), rounds)


def classical_rademacher(table, rounds):
    signs = np.array(list(itertools.product((-1, 1), repeat=rounds)))
    samples = itertools.combinations_with_replacement(range(table.shape[1]), rounds)
    return max((signs @ table[:, sample].T).max(axis=1).mean() for sample in samples)


def tree_average(table, tree, rounds):
    return np.mean(
        [
            (table[:, [tree(signs[:t]) for t in range(rounds)]] @ signs).max()
            for signs in itertools.product((-1, 1), repeat=rounds)
        ]
    )


def game_value(costs):
    """min over distributions on rows of the max over columns."""
    rows, columns = costs.shape
    return linprog(
        np.r_[np.zeros(rows), 1],
        np.c_[costs.T, -np.ones(columns)],
        np.zeros(columns),
        [np.r_[np.ones(rows), 0]],
        [1],
        [(0, None)] * rows + [(None, None)],
    ).fun


def minimax_regret(stages, rounds, randomise=True):
    """A stage is what follows one input: (the actions' losses, the comparators'), by outcome."""

    @functools.cache
    def value(totals, left):
        if not left:
            return -min(totals)
        options = []
        for own, theirs in stages:
            after = [value(tuple(np.round(totals + column, 12)), left - 1) for column in theirs.T]
            costs = own + after
            options.append(game_value(costs) if randomise else costs.max(axis=1).min())
        return max(options)

    return value((0,) * len(stages[0][1]), rounds)


def absolute_loss_stages(table, predictions, labels):
    own = np.abs(np.subtract.outer(predictions, labels))
    return [(own, np.abs(np.subtract.outer(column, labels))) for column in table.T]


def littlestone(table):
    if not len(table):
        return -1
    splits = [column == 1 for column in table.T if column.min() < column.max()]
    return max((1 + min(littlestone(table[s]), littlestone(table[~s])) for s in splits), default=0)


def vc(table):
    inputs = range(table.shape[1])
    return max(
        size
        for size in range(len(inputs) + 1)
        for chosen in itertools.combinations(inputs, size)
        if len({tuple(row) for row in table[:, chosen]}) == 2**size
    )
