"""Mehrotra's interior-point method for a kinked loss on an L2 ball.

A general cone solver factorises a sparse system with a line for each row. Here the rows are
eliminated by one dense matrix product, which is many times quicker on dense data and kernels.
"""

import math

import numpy as np

from ..arrays import Floats
from .losses import Kinked
from .problem import GAP, Problem
from .rows import factorise, weighted_gram


def interior_point(problem: Problem, loss: Kinked) -> Floats:
    """Offers its iterates to the problem, and returns the last slopes."""
    path = _Path(problem, loss)
    slopes, late_steps = path.slopes(), 0
    for _ in range(150):
        if not path.advance():
            break
        slopes = path.slopes()
        problem.offer_weights(path.weights)
        problem.offer_slopes(slopes)
        late_steps += path.gap() < GAP * problem.upper / 10 + problem.negligible
        if problem.solved() or late_steps == 2:
            break
    return slopes


class _Path:
    """score - target = parts[0] - parts[1], each part complementary to the slope's room that way.

    The ball is the cone constraint ‖w/ball‖ ≤ 1, whose multiplier is `force`.
    """

    def __init__(self, problem: Problem, loss: Kinked) -> None:
        self.problem, self.loss = problem, loss
        self.ball = problem.region.ball
        self.weights = np.zeros(problem.x.shape[1])
        self.parts = np.maximum([-loss.target, loss.target], 0) + np.abs(loss.target).mean()
        self.room = np.tile(problem.counts * (loss.right - loss.left) / 2, (2, 1))
        self.force = np.zeros(len(self.weights) + 1)
        if self.ball < math.inf:
            self.force[0] = np.vdot(self.parts, self.room) / 2

    def slopes(self) -> Floats:
        above, below = self.room / self.problem.counts
        return np.asarray(np.where(above < below, self.loss.right - above, self.loss.left + below))

    def gap(self) -> float:
        return float(np.vdot(self.parts, self.room) + self._in_cone(1.0, self.weights) @ self.force)

    def _in_cone(self, head: float, weights: Floats) -> Floats:
        return np.concatenate([[head], weights / self.ball])

    def advance(self) -> bool:
        problem, x, parts, room = self.problem, self.problem.x, self.parts, self.room
        ridge, bounded = problem.region.ridge, self.ball < math.inf
        point = self._in_cone(1.0, self.weights)
        stiffness = 1 / (parts / room).sum(axis=0)
        system = weighted_gram(x, stiffness)
        system.flat[:: len(system) + 1] += ridge
        if bounded:
            if not (_lorentz(point) > 0 and _lorentz(self.force) > 0):
                return False
            cone = _Scaling(point, self.force)
            system += cone.curvature() / self.ball**2
        solve = factorise(system)
        misfit = x @ self.weights - self.loss.target - parts[0] + parts[1]
        imbalance = problem.gradient(self.slopes()) + ridge * self.weights
        imbalance -= self.force[1:] / self.ball

        def direction(aim: Floats, pull: Floats) -> tuple[Floats, Floats, Floats, Floats, float]:
            """The Newton step that changes parts·room by `aim`, and how far it may go."""
            shift = misfit - aim[0] / room[0] + aim[1] / room[1]
            move = solve(pull[1:] / self.ball - imbalance - x.T @ (stiffness * shift))
            turn = stiffness * (x @ move + shift)
            d_room = np.stack([-turn, turn])
            d_parts = (aim - parts * d_room) / room
            speed = -min((d_parts / parts).min(), (d_room / room).min())
            if bounded:
                d_point = self._in_cone(0.0, move)
                pull = pull - cone.scale(cone.scale(d_point))
                speed = max(speed, _exit_speed(point, d_point), _exit_speed(self.force, pull))
            return move, d_parts, d_room, pull, speed

        move, d_parts, d_room, d_force, speed = direction(-parts * room, -self.force)
        # The ball weighs as much as a tenth of the rows, or iterates would hug it from the start.
        share = (1 + parts.size / 10) * bounded
        centre = (1 - 1 / max(speed, 1.0)) ** 2 * self.gap() / (parts.size + share)
        pull = -self.force
        if bounded:
            pull = pull + cone.correction(share * centre, self._in_cone(0.0, move), d_force)
        aim = centre - parts * room - d_parts * d_room
        move, d_parts, d_room, d_force, speed = direction(aim, pull)
        if not (math.isfinite(speed) and np.isfinite(move).all()):
            return False
        length = 1 / max(speed / 0.99, 1.0)
        self.weights = self.weights + length * move
        self.parts, self.room = parts + length * d_parts, room + length * d_room
        self.force = self.force + length * d_force
        return True


class _Scaling:
    """Nesterov and Todd's symmetric map S of the second-order cone, with S·point = S⁻¹·force."""

    def __init__(self, point: Floats, force: Floats) -> None:
        sizes = math.sqrt(_lorentz(point)), math.sqrt(_lorentz(force))
        axis = force / sizes[1] + _mirror(point) / sizes[0]
        self.axis = axis / math.sqrt(2 + 2 * (point @ force) / (sizes[0] * sizes[1]))
        self.factor = math.sqrt(sizes[1] / sizes[0])
        self.middle = self.scale(point)
        self.middle_square = sizes[0] * sizes[1]

    def scale(self, vector: Floats) -> Floats:
        return self.factor * _boost(self.axis, vector)

    def curvature(self) -> Floats:
        """S², without its first row and column."""
        tail = self.axis[1:]
        return self.factor**2 * (np.eye(len(tail)) + np.outer(2 * tail, tail))

    def correction(self, centre: float, d_point: Floats, d_force: Floats) -> Floats:
        """The centring and second-order terms, divided by the middle in the Jordan algebra."""
        a, b = self.scale(d_point), _boost(_mirror(self.axis), d_force) / self.factor
        aim = -(a[0] * b + b[0] * a)
        aim[0] = centre - a @ b
        head = _mirror(self.middle) @ aim / self.middle_square
        quotient = (aim - head * self.middle) / self.middle[0]
        quotient[0] = head
        return self.scale(quotient)


def _mirror(vector: Floats) -> Floats:
    mirrored = -vector
    mirrored[0] = vector[0]
    return mirrored


def _lorentz(vector: Floats) -> float:
    tail = math.sqrt(vector[1:] @ vector[1:])
    return float((vector[0] - tail) * (vector[0] + tail))


def _boost(axis: Floats, vector: Floats) -> Floats:
    """The hyperbolic rotation that takes (1, 0, ..., 0) to `axis`."""
    head = axis @ vector
    boosted: Floats = vector + axis * ((vector[0] + head) / (1 + axis[0]))
    boosted[0] = head
    return boosted


def _exit_speed(vector: Floats, change: Floats) -> float:
    """One over the step along `change` at which the vector leaves the cone."""
    size = math.sqrt(_lorentz(vector))
    seen = _boost(_mirror(vector) / size, change) / size
    return float(math.sqrt(seen[1:] @ seen[1:]) - seen[0])
