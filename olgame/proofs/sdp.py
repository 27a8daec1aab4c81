"""The worst case of a player over a Euclidean ball: trace it, solve, and check both ends."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from ..base.arguments import whole_number
from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.progress import Progress
from ..engine.match import Match
from ..engine.play import play
from ..engine.wholes import declared_counters, with_parts
from ..games.classification import Classification
from ..games.convex import Convex
from ..protocol.game import Game
from ..protocol.losses import solver_form
from ..protocol.strategies import Adversary, Player
from . import certificate, sequences
from .program import NEARBY, Program
from .result import OutOfReach, Worst
from .sequences import Rule
from .tracing import Trace
from .watching import Instructions, noting, untraced_line

MOST_ROUNDS = 200
MOST_UPDATES, MOST_ROUNDS_FOR_UPDATES = 400, 10_000
MOST_ENTRIES = 10**7  # Of the worst sequence, where the game sets `dim`.
SIZES = 1e-60, 1e60  # Of the ball and the radius, as the program multiplies four of them.
_SMALL = 40  # Steps of a rule for which every fact can be afforded.
_DIMENSIONS = (1, 2, 3, 7, 300)
_TOO_MANY_UPDATES = (
    f"it may update more than {MOST_UPDATES} times, which is the limit of a proof."
    " Promise a wider margin, or ask for fewer rounds."
)


def prove_by_sdp(
    game: Game,
    player: Player,
    rounds: int,
    progress: Progress,
    after: int | None = None,
    inside: Mapping[str, float] | None = None,
) -> Worst:
    """Both ends after round `after`, by default the last, for a player that is told `rounds`.

    `inside` is a `radius` or a `margin` for the sequences to keep, of which the player is not told.
    """
    study = _Study(game, player, rounds, after or rounds, progress, **(inside or {}))
    document, candidates = study.updates() if study.loss == "updates" else study.regret()
    progress("Checking the certificate", 0.9)
    certificate.verify(document)
    rule = Rule(document)
    played = [study.suffered(moves, rule) for moves in candidates]
    lower, match = max(played, key=lambda pair: pair[0])
    if lower > document["bound"] + 1e-9 * abs(lower):
        raise OutOfReach(f"in floating point it suffers {lower!r}, which its trace does not allow")
    hypotheses = [
        "The proof is about the traced rule, in real arithmetic. The player itself agreed with that"
        f" rule on the worst sequence, and in {', '.join(map(str, _DIMENSIONS))} dimensions."
    ]
    if study.game.radius is None:
        hypotheses.append("The game promises no radius, so it is taken to be 1.")
    if study.loss == "hinge":
        hypotheses.append("The upper end goes through the subgradients, so the ends need not meet.")
    return Worst(
        method="sdp",
        limits="updates" if study.loss == "updates" else "regret",
        lower=lower,
        upper=document["bound"],
        game=attrs.evolve(study.game, dim=match.game.dim),  # type: ignore[attr-defined]
        inputs=None if isinstance(game, Convex) else np.array(match.transcript.inputs),
        outcomes=np.array(match.transcript.outcomes),
        certificate=document,
        covers=certificate.covered(document),
        hypotheses=hypotheses,
        # A last round with the vector 0 adds nothing, but under the quadratic loss it may.
        never_falls=study.loss != "quadratic",
    )


def upper_by_sdp(game: Game, player: Player, rounds: int) -> float:
    """The upper end alone and unchecked, for a search among parameters."""
    study = _Study(game, player, rounds, rounds, lambda words, share: None)
    if study.loss == "updates":
        return float(study.updates()[0]["bound"])
    return study.solved(study.traced(rounds))[0]


def upper_cut_short(document: dict[str, Any], after: int) -> float:
    """What a certificate's multipliers prove of an earlier round's regret, checked exactly.

    A proof that telescopes loses nothing so, and no solver is needed.
    """
    rule = document["rule"]
    end = [i for i, step in enumerate(rule, 1) if "play" in step][after - 1]
    shorter = document | {"rule": rule[:end], "rounds": after}
    program = Program(shorter, _SMALL if len(rule) <= _SMALL else NEARBY)
    bound = _rounded_up(program.adopt(document["multipliers"]))
    certificate.verify(shorter | {"bound": bound} | program.proof())
    return bound


def _rounded_up(upper: float) -> float:
    digits = 10 - math.floor(math.log10(abs(upper) or 1.0))
    return round(round(upper, digits) + 10.0**-digits, digits)


def check_horizon(game: Any, player: Player, rounds: int) -> None:
    """Refuse at once what is past a limit of the method."""
    counted = _loss_of(game, player) == "updates"
    most, radius = MOST_ROUNDS_FOR_UPDATES if counted else MOST_ROUNDS, game.radius or 1.0
    whole_number("rounds", rounds)
    if rounds > most:
        raise InputError(f"a proof in this game is limited to {most:,} rounds, not {rounds:,}")
    if counted and min(rounds, sequences.orthonormal(radius, game.margin)) > MOST_UPDATES:
        raise InputError(_TOO_MANY_UPDATES)
    if not all(SIZES[0] <= size <= SIZES[1] for size in (game.ball, radius)):
        raise InputError(f"a proof needs a ball and a radius from {SIZES[0]:g} to {SIZES[1]:g}")
    if (entries := rounds * (game.dim or 1)) > MOST_ENTRIES:
        raise InputError(
            f"the worst sequence would have {entries:,} numbers, past the limit of"
            f" {MOST_ENTRIES:,}. Leave `dim` out: the upper end is for every dimension."
        )


def _loss_of(game: Any, player: Player) -> str:
    """What is to be limited: "updates", or else the regret under this loss."""
    if type(game) not in (Convex, Classification):
        raise OutOfReach(f"there is no method of proof for the game {type(game).__name__}")
    if game.norm != "l2" or game.bias or getattr(game, "kernel", None):
        raise OutOfReach('a proof needs a game with norm = "l2", and with no bias or kernel')
    if type(game) is Convex:
        return game.loss
    counts = any("updates" in declared_counters(each) for each in with_parts(player))
    if solver_form(game.loss_function) == "hinge" and not (counts and game.margin):
        return "hinge"
    if game.margin is None:
        raise OutOfReach(
            "in this game a proof limits the updates of a linear perceptron, which needs"
            ' game.margin, or the regret of a linear player, which needs game.loss = "hinge"'
        )
    return "updates"


@attrs.define
class _Script(Adversary):
    """Plays y·x, or the outcome, for as long as it has them. The horizon stays the game's.

    The `scripted` adversary would do, but it makes a long proof half as slow again.
    """

    moves: Any
    labels: Any

    def show(self, t: int) -> Any:
        return None if self.labels is None else self.labels[t] * self.moves[t]

    def answer(self, t: int, prediction: Any) -> Any:
        return (self.moves if self.labels is None else self.labels)[t]

    def finished(self, t: int) -> bool:
        return t + 1 == len(self.moves)


class _Study:
    def __init__(
        self,
        game: Any,
        player: Player,
        rounds: int,
        after: int,
        progress: Progress,
        radius: float | None = None,
        margin: float | None = None,
    ) -> None:
        check_horizon(game, player, rounds)
        self.game, self.player, self.rounds, self.after = game, player, rounds, after
        self.loss, self.progress = _loss_of(game, player), progress
        self.radius, self.rng = float(radius or game.radius or 1.0), np.random.default_rng(0)
        self.margin: Any = margin or getattr(game, "margin", None)
        if (self.margin or 0.0) > self.radius:
            raise InputError("no input has a margin that is above the game's radius")
        # So that the player's own faults are reported as in any match.
        self._played(self._drawn(min(after, MOST_ROUNDS), game.dim or 2))
        self.trace = Trace(game.lasting(rounds), player, self.loss, self.radius)

    def traced(self, rounds: int) -> dict[str, Any]:
        self.progress("Tracing the player", 0.0)
        if len(rule := self.trace.rule(rounds)) > certificate.MOST_STEPS:
            raise InputError(
                f"its rule has {len(rule):,} rounds and projections, past the limit of"
                f" {certificate.MOST_STEPS:,}. Ask for fewer rounds."
            )
        return {
            "format": 1,
            "method": "sdp",
            "player": type(self.player).__name__,
            "loss": self.loss,
            "rounds": self.after,
            "ball": float(self.game.ball),
            "radius": self.radius,
            **({"margin": float(self.margin)} if self.loss == "updates" else {}),
            "rule": rule,
        }

    def solved(self, document: dict[str, Any], **keys: int) -> tuple[float, Program]:
        program = Program(document, **keys)
        return program.solve(self._stage("Solving the semidefinite program", 0.1, 0.6)), program

    def regret(self) -> tuple[dict[str, Any], Iterable[Floats]]:
        document = self.traced(self.after)
        rule, dim, margin = Rule(document), self.game.dim, self.margin
        self._compare_samples(rule)
        upper, program = self.solved(document)
        reached, worst = sequences.best_of(rule, program.worst_vectors())
        if len(rule.steps) <= _SMALL and reached < upper * (1 - 1e-4):
            # Momentum, for one, ties a projection to rounds long before it.
            tighter, wider = self.solved(document, nearby=_SMALL)
            if tighter < upper:
                upper, program = tighter, wider
                worst = sequences.best_of(rule, program.worst_vectors())[1]
        searching = self._stage("Looking for the worst sequence", 0.7, 0.2)
        free = dim and max(dim - bool(margin), 1)
        moves = sequences.most_regret(rule, worst, upper, free, searching)
        if margin:
            shrunk = math.sqrt(1 - (margin / self.radius) ** 2)
            moves = np.insert(shrunk * moves, 0, margin, axis=1)[:, :dim]
        return document | {"bound": _rounded_up(upper)} | program.proof(), [moves]

    def updates(self) -> tuple[dict[str, Any], Iterable[Floats]]:
        """Find the first update that no sequence with the promised margin can reach."""
        most = min(self.after, MOST_UPDATES + 1)
        low, high, worst, proof = 0, most + 1, None, None
        usual = sequences.orthonormal(self.radius, self.margin)
        while high - low > 1:
            blind = min(2 * low + 1, most) if proof is None else (low + high) // 2
            count = next(n for n in (min(usual + 1, most), usual, blind) if low < n < high)
            spare, program = self.solved(document := self.traced(count))
            if spare < -1e-12:
                high, proof = count, document | program.proof()
            else:
                low, worst = count, next(program.worst_vectors())
        if proof is None and low > MOST_UPDATES:
            raise InputError(_TOO_MANY_UPDATES)
        # No more than one update a round needs no multipliers.
        proof = proof or document | {"multipliers": {}, "factor": []}
        self._compare_samples(rule := Rule(proof))
        found = list(sequences.most_updates(rule, self.margin, worst, self.game.dim))
        spent = [np.pad(z, ((0, self.after - len(z)), (0, 0)), "edge") for z in found if len(z)]
        # Spread over the match, so that rounds without an update come between the others.
        longest = max(found, key=len)
        spent.append(longest[np.arange(self.after) * len(longest) // self.after])
        return proof | {"bound": low}, spent

    def suffered(self, moves: Floats, rule: Rule) -> tuple[float, Match]:
        wider = (self.game.dim or moves.shape[1]) - moves.shape[1]
        match = self._watched(np.pad(moves, ((0, 0), (0, wider))))
        updates = self._compare(rule, match)
        return float(updates if self.loss == "updates" else match.regret), match

    def _drawn(self, rounds: int, dim: int) -> Floats:
        moves = self.rng.standard_normal((rounds, dim))
        moves[:, 0] += 0.5 * math.sqrt(dim)
        lengths = self.radius * self.rng.uniform(size=(len(moves), 1)) ** 0.25
        return np.asarray(moves * lengths / np.linalg.norm(moves, axis=1, keepdims=True))

    def _played(self, moves: Floats) -> Match:
        labels = None if isinstance(self.game, Convex) else self.rng.choice([-1.0, 1.0], len(moves))
        game = attrs.evolve(self.game, dim=moves.shape[1])
        return play(game, self.player, _Script(moves, labels), self.rounds, compiled=False)

    def _watched(self, moves: Floats) -> Match:
        ran: Instructions = {}
        with noting(ran):
            match = self._played(moves)
        if line := untraced_line(self.trace.ran, ran):
            raise OutOfReach(f"on real vectors it runs code that its trace does not, at {line}")
        return match

    def _compare_samples(self, rule: Rule) -> None:
        for dim in dict.fromkeys((*_DIMENSIONS, self.game.dim or 1)):
            self._compare(rule, self._watched(self._drawn(len(rule.plays), dim)))

    def _compare(self, rule: Rule, match: Match) -> int:
        """Refuse a player that strays from the rule. Give the number of its rounds that updated."""
        said, labelled = match.transcript, not isinstance(self.game, Convex)
        moves = np.asarray(said.inputs) * said.outcomes[:, None] if labelled else said.outcomes
        predictions = said.predictions * said.outcomes if labelled else said.predictions
        rounds, scale = iter(range(len(moves))), 0.0 if labelled else self.game.ball

        def choose(w: Floats, step: Any) -> Floats | None:
            nonlocal scale
            if labelled:  # Weights that cancel keep the rounding of their greatest size.
                scale = max(scale, np.linalg.norm(w) * self.radius)
            for t in rounds:
                error = np.abs(predictions[t] - (w @ moves[t] if labelled else w)).max()
                if not error <= 1e-7 * scale:
                    raise OutOfReach(
                        f"in round {t + 1} of a match with dim = {len(w)} it does not play as its"
                        " trace does, so it depends on something that a trace cannot see, such as"
                        " rounding or a clock"
                    )
                under = operator.lt if step.get("strict") else operator.le
                if "threshold" not in step or under(predictions[t], step["threshold"]):
                    return np.asarray(moves[t])
                if self.loss == "hinge":
                    return np.zeros(len(w))
            return None

        return len(rule.follow(moves.shape[1], choose))

    def _stage(self, words: str, start: float, share: float) -> Callable[[float], None]:
        return lambda done: self.progress(words, start + share * done)
