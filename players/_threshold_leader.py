"""The leading threshold, kept in O(log t) a round.

A threshold's loss is a constant plus the sum of the labels to its left. So the points sit in a
treap in which each node knows its subtree's sum of labels and least prefix sum.
"""

import numpy as np

import olgame

# The columns of a node. Node 0 stands for the empty tree, and stays all zero.
LEFT, RIGHT, PARENT, LABELS, TOTAL, LEAST, PRIORITY, DEPTH = range(8)


@olgame.compiled
class ThresholdLeader(olgame.Component):
    def __init__(self, rounds: int, rng: np.random.Generator) -> None:
        self.nodes = np.zeros((rounds + 1, 8), np.int32)
        # Priorities only balance the tree: the predictions do not depend on them.
        self.nodes[1:, PRIORITY] = rng.integers(2**31, size=rounds, dtype=np.int32)
        self.positions = np.zeros(rounds + 1)
        self.root = self.count = 0
        # The points on either side of the leftmost gap that holds a leader, or 0 for none.
        self.before = self.after = 0
        self.last_label = 1.0

    def predict(self, x: olgame.Point) -> float:
        if self.before and self._side(x, self.before) <= 0:
            return -1.0
        if self.after and self._side(x, self.after) >= 0:
            return 1.0
        # Inside the gap, leaders lie on both sides of x.
        return self.last_label

    def record(self, x: olgame.Point, outcome: float) -> None:
        nodes = self.nodes
        node = self._find_or_insert(x)
        nodes[node, LABELS] += int(outcome)
        while nodes[node, PARENT] and nodes[node, PRIORITY] > nodes[nodes[node, PARENT], PRIORITY]:
            self._rotate_up(node)
        while node:
            self._summarise(node)
            self.root, node = node, int(nodes[node, PARENT])
        self.last_label = outcome
        self._find_the_leading_gap()

    def _side(self, x: olgame.Point, node: int) -> int:
        other = olgame.Point(self.positions[node], int(self.nodes[node, DEPTH]), x.signs)
        return olgame.compare(x, other)

    def _find_or_insert(self, x: olgame.Point) -> int:
        parent, node, branch = 0, self.root, LEFT
        while node:
            side = self._side(x, node)
            if side == 0:
                return node
            parent, branch = node, RIGHT if side > 0 else LEFT
            node = int(self.nodes[node, branch])
        self.count += 1
        self.positions[self.count] = x.value
        self.nodes[self.count, DEPTH] = x.depth
        self._link(parent, branch, self.count)
        return self.count

    def _link(self, parent: int, branch: int, child: int) -> None:
        if parent:
            self.nodes[parent, branch] = child
        if child:
            self.nodes[child, PARENT] = parent

    def _branch_of(self, node: int) -> int:
        return RIGHT if self.nodes[self.nodes[node, PARENT], RIGHT] == node else LEFT

    def _rotate_up(self, node: int) -> None:
        parent, branch = int(self.nodes[node, PARENT]), self._branch_of(node)
        self._link(int(self.nodes[parent, PARENT]), self._branch_of(parent), node)
        self._link(parent, branch, int(self.nodes[node, 1 - branch]))
        self._link(node, 1 - branch, parent)
        self._summarise(parent)

    def _summarise(self, node: int) -> None:
        nodes = self.nodes
        left, right = nodes[node, LEFT], nodes[node, RIGHT]
        through = nodes[left, TOTAL] + nodes[node, LABELS]
        nodes[node, TOTAL] = through + nodes[right, TOTAL]
        nodes[node, LEAST] = min(nodes[left, LEAST], through + nodes[right, LEAST])

    def _find_the_leading_gap(self) -> None:
        nodes, node = self.nodes, self.root
        wanted = int(nodes[node, LEAST])
        self.before = self.after = 0
        while node:
            left = int(nodes[node, LEFT])
            if wanted == 0 or nodes[left, LEAST] == wanted:
                self.after, node = node, left
            else:
                wanted -= int(nodes[left, TOTAL] + nodes[node, LABELS])
                self.before, node = node, int(nodes[node, RIGHT])
