"""Finds a claim's multipliers and its worst vectors, by a semidefinite program."""

import decimal
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import clarabel
import numpy as np
from scipy import linalg, sparse

from ..base.arrays import Floats
from ..base.errors import InputError
from ..solvers.conic import settings_for
from .certificate import EXACT, Claim, Combination

MOST_BYTES = 2 * 10**9
# A tight bound has many worst cases, and then the solver is more accurate if it is damped more.
_DAMPINGS = (1e-8, 1e-5, 1e-6)
NEARBY = 2  # Rounds. Facts that reach further add little, and would spoil the sparsity.


class Program:
    """Minimises Σ λⱼbⱼ over λ ≥ 0 with Σ λⱼAⱼ - C positive semidefinite.

    It is this dual form whose sparsity Clarabel uses, to split the matrix into small blocks.
    """

    def __init__(self, document: Mapping[str, Any], nearby: int = NEARBY) -> None:
        with decimal.localcontext(EXACT):
            self.claim = claim = Claim(document)
            self.names = [*claim.facts, *_projection_facts(claim, nearby)]
            forms, limits = zip(*map(claim.fact, self.names), strict=True)
        self.size, self.limits = claim.size, np.array(limits, float)
        self.outcomes = [i for t in range(claim.rounds) for i in claim.vectors[f"z{t + 1}"]]
        # Every form is made of pairs of rows. The regret comes last.
        pairs: list[Any] = [
            (j, *pair) for j, form in enumerate([*forms, claim.regret]) for pair in form
        ]
        self.owners = np.array([pair[0] for pair in pairs])
        self.left, self.right = (self._dense([pair[k] for pair in pairs]) for k in (1, 2))
        if not max(abs(self.left).max(), abs(self.right).max()) < 1e140:
            raise InputError("its steps are so long that a proof's numbers would overflow")

    def _dense(self, vectors: list[Combination]) -> Floats:
        rows = np.zeros((len(vectors), self.size))
        for row, vector in zip(rows, vectors, strict=True):
            row[list(vector)] = list(map(float, vector.values()))
        return rows

    def solve(self, progress: Callable[[float], None]) -> float:
        """Its value: the greatest regret, or the most margin to spare, as a share of the radius."""
        self.basis, columns = min(
            ((basis, self._columns(basis)) for basis in self._bases()), key=lambda b: b[1].nnz
        )
        self._check_memory(columns)
        sizes = abs(columns).max(axis=0).toarray().ravel()
        sizes[sizes == 0] = 1.0
        columns, count = columns @ sparse.diags_array(1 / sizes), len(self.names)
        limits = self.limits / sizes[:-1]
        blocks = [-sparse.eye_array(count), -columns[:, :-1]]
        targets = [np.zeros(count), -columns[:, [-1]].toarray().ravel()]
        cones = [clarabel.NonnegativeConeT(count), clarabel.PSDTriangleConeT(self.size)]
        if self.claim.loss == "updates":
            margins = np.array([[name.startswith("margin") for name in self.names]], float)
            blocks, targets = [sparse.coo_array(margins), *blocks], [np.ones(1), *targets]
            cones.insert(0, clarabel.ZeroConeT(1))
        constraints = sparse.vstack(blocks, "csc"), np.concatenate(targets), cones
        problem = sparse.csc_array((count, count)), limits, *constraints
        best, self.grams = math.inf, list[Floats]()
        for damping in _DAMPINGS:
            solution = _solved(problem, damping, progress)
            found = np.maximum(np.nan_to_num(solution.x, posinf=0.0), 0.0)
            multipliers, factor = self._repaired(found * sizes[-1] / sizes[:-1])
            if (value := float(multipliers @ self.limits)) < best:
                best, self.multipliers, self.factor = value, multipliers, factor
            self.grams.append(np.nan_to_num(solution.z[-len(targets[-1]) :]))
            error = abs(best - solution.obj_val_dual * sizes[-1])
            if error <= abs(best) * (0.5 if self.claim.loss == "updates" else 1e-7):
                break
        return best

    def _bases(self) -> Iterator[Floats]:
        """The named vectors in terms of others, in which the facts may be sparser.

        A rule that sums its outcomes ties each to all before it, but each sum only to the last.
        """
        yield (sums := np.eye(self.size)).copy()
        claim, outcomes = self.claim, self.outcomes
        used = [v for v, _ in claim.projections.values()]
        used += [claim.vectors[f"w{t + 1}"] for t in range(claim.rounds)]
        for row in self._dense(used)[::-1, outcomes]:
            if row.any():
                sums[outcomes[np.flatnonzero(row)[-1]], outcomes] = row / linalg.norm(row)
        with np.errstate(all="ignore"):
            basis = linalg.solve_triangular(sums, np.eye(self.size), lower=True)
        if np.abs(basis).max() < 1e3:
            yield basis

    def _columns(self, basis: Floats) -> Any:
        """Each form's matrix as a column: its upper triangle, as Clarabel takes it."""
        rows, entries = [], []
        for a, b in zip(_tidy(self.left @ basis), _tidy(self.right @ basis), strict=True):
            i, j = a.nonzero()[0][:, None], b.nonzero()[0]
            high = np.maximum(i, j)
            rows.append((high * (high + 1) // 2 + np.minimum(i, j)).ravel())
            entries.append((a[i] * b[j] * np.where(i == j, 1.0, math.sqrt(0.5))).ravel())
        places = np.concatenate(rows), np.repeat(self.owners, list(map(len, rows)))
        shape = self.size * (self.size + 1) // 2, len(self.names) + 1
        columns = sparse.csc_array((np.concatenate(entries), places), shape)
        columns.eliminate_zeros()
        return columns

    def _check_memory(self, columns: Any) -> None:
        """Each block of k vectors costs a dense matrix of (k²/2)² numbers, several times over."""
        linked = np.zeros((self.size, self.size), bool)
        linked[tuple(index[columns.indices] for index in np.tril_indices(self.size))] = True
        linked |= linked.T
        left, cells, block = np.ones(self.size, bool), 0.0, np.zeros(self.size, bool)
        for _ in range(self.size):
            i = np.where(left, linked.sum(axis=1), self.size + 1).argmin()
            if (linked[i] & ~block).any():
                block = linked[i].copy()
                cells += (block.sum() ** 2 / 2) ** 2
            linked[np.ix_(linked[i], linked[i])] = True
            linked[i] = linked[:, i] = left[i] = False
        if 60 * cells > MOST_BYTES:
            raise InputError(
                f"this rule ties so many rounds together that its proof would take about"
                f" {60 * cells / 1e9:.1f} GB, past the limit of {MOST_BYTES / 1e9:g} GB."
                " Ask for fewer rounds."
            )

    def _repaired(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """With each norm's raised until the matrix is definite beyond rounding; and its factor."""
        weighted = self.left.T * np.append(multipliers, -1.0)[self.owners]
        matrix = weighted @ self.right
        matrix = (matrix + matrix.T) / 2
        spare = 1e-14 * self.size * ((abs(weighted) @ abs(self.right)).max() or 1.0)
        lift = max(-np.linalg.eigvalsh(matrix)[0], 0.0) + 2 * spare
        multipliers[[" " not in name for name in self.names]] += lift
        return multipliers, np.linalg.cholesky(matrix + (lift - spare) * np.eye(self.size))

    def adopt(self, named: Mapping[str, float]) -> float:
        """In place of solving, take these multipliers and mend them. Give what they prove."""
        given = np.array([named.get(name, 0.0) for name in self.names])
        self.multipliers, self.factor = self._repaired(given)
        return float(self.multipliers @ self.limits)

    def proof(self) -> dict[str, Any]:
        named = zip(self.names, self.multipliers.tolist(), strict=True)
        return {
            "multipliers": {name: multiplier for name, multiplier in named if multiplier},
            "factor": [row[: i + 1].tolist() for i, row in enumerate(self.factor)],
        }

    def worst_vectors(self) -> Iterator[Floats]:
        """From each solve, a row for u and for each z. The columns that matter most come first."""
        for packed in self.grams:
            gram = np.zeros((self.size, self.size))
            gram[np.tril_indices(self.size)] = packed / math.sqrt(2)
            gram += gram.T - np.diag(gram.diagonal()) * (2 - math.sqrt(2))
            rows = self.basis[[0, *self.outcomes]]
            values, vectors = np.linalg.eigh(rows @ gram @ rows.T)
            kept = max(1, int(np.sum(values > 1e-9 * values[-1])))
            yield (vectors * np.sqrt(np.abs(values)))[:, ::-1][:, :kept]


def _solved(problem: tuple[Any, ...], damping: float, progress: Callable[[float], None]) -> Any:
    solver = clarabel.DefaultSolver(*problem, settings_for(1e-10, damping))
    stops: list[BaseException] = []

    def report(state: Any) -> bool:
        try:
            progress(min(max(-math.log10(max(state.mu, 1e-10)) / 10, 0.0), 1.0))
        except BaseException as stop:  # Clarabel would swallow Ctrl-C.
            stops.append(stop)
        return bool(stops)

    solver.set_termination_callback(report)
    solution = solver.solve()
    if stops:
        raise stops[0]
    return solution


def _tidy(rows: Floats) -> Floats:
    """Without the entries that are zero but for rounding."""
    return np.where(abs(rows) > 1e-12 * abs(rows).max(axis=1, keepdims=True), rows, 0.0)


def _projection_facts(claim: Claim, nearby: int) -> Iterator[str]:
    """Each projection against u, and against the vectors of the rounds near it."""
    rounds, t = {}, 0
    for name, vector in claim.vectors.items():
        t += name[0] == "z"
        if name[0] in "zp" or len(vector) > 1:
            rounds[name] = t - (name[0] == "w")
    for p in claim.projections:
        near = (name for name, t in rounds.items() if abs(t - rounds[p]) <= nearby)
        facts = (f"{p} {sign}{name}" for name in ("u", *near) for sign in "+-")
        yield from (fact for fact in facts if fact != f"{p} +{p}")
