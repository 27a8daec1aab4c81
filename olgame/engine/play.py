"""The entry point for one match."""

from collections.abc import Callable, Iterable

from ..base.arguments import whole_number
from ..base.errors import StrategyError
from ..compiler.messages import CompileError, Divergence
from ..games.line import follows_its_walk
from ..protocol.game import Game
from ..protocol.strategies import Adversary, Player
from .driver import Driver
from .loop import STEPS
from .match import Match
from .pairing import pair
from .seating import Seating, streams_of

_MAX_REPLAYED_FOR_A_TRACEBACK = 100_000


def play(
    game: Game,
    player: Player,
    adversary: Adversary,
    rounds: int | None = None,
    seed: int = 0,
    *,
    repeat: int = 0,
    log_every: int = 1,
    compiled: bool | None = None,
    snapshots: Iterable[int] = (),
    progress: Callable[[int, int], None] | None = None,
    stop_after: int | None = None,
) -> Match:
    """Play fresh copies of two strategies against each other.

    Args:
        rounds: The horizon. A recorded sequence has its own, and may end the match sooner.
        seed, repeat: Together they fix each side's random stream.
        log_every: Keep one entry for this many rounds.
        compiled: True insists on numba and False forbids it. By default it is used if every
            part of the match is marked `@compiled`, and gives the results that Python would.
        snapshots: Keep a copy of the player after each of these numbers of rounds, if it can
            be copied.
        progress: Called now and then with the rounds played and the horizon.
        stop_after: Play only so many rounds, though both sides are told the whole horizon.
    """
    if rounds is not None:
        whole_number("rounds", rounds)
    whole_number("seed", seed, 0)
    whole_number("repeat", repeat, 0)
    whole_number("log_every", log_every)
    if stop_after is not None:
        whole_number("stop_after", stop_after)
    snapshots = tuple(snapshots)

    def new_driver(compiled: bool | None, walk: int = 0, most: int | None = stop_after) -> Driver:
        pairing = pair(game, player, adversary, rounds, None if stop_after else log_every)
        seating = Seating(pairing, streams_of(seed, repeat), walk)
        return Driver(seating, compiled, log_every, most)

    def finish(driver: Driver) -> Match:
        history, walk = driver.run(snapshots, progress), 0
        # A wrapper or a subclass may have shown other points than those of this walk.
        while driver.seating.signs is not None and not follows_its_walk(
            history.transcript(driver.t)
        ):
            driver = new_driver(driver.wants_compiled, walk := walk + 1)
            history = driver.run(snapshots, progress)
        return Match(driver.seating, history, driver.compiled, log_every, driver.snapshots)

    driver = new_driver(compiled)
    try:
        return finish(driver)
    except StrategyError as error:
        if not isinstance(error, Divergence) or compiled:
            if driver.compiled and (clearer := _fault_when_interpreted(driver, error, new_driver)):
                raise clearer from clearer.__cause__
            raise
        note = f"The match was played again, interpreted. {' '.join(str(error).split())}"
    driver = new_driver(False)
    driver.seating.notes.append(note)
    return finish(driver)


def _fault_when_interpreted(
    failed: Driver, error: StrategyError, new_driver: Callable[..., Driver]
) -> StrategyError | None:
    """Compiled code has no traceback and cannot show a misshapen value, but a replay can."""
    last = int(failed.sheet.clock[0]) // STEPS
    raised = error.__cause__ is not None or isinstance(error, CompileError | Divergence)
    if not raised or last > _MAX_REPLAYED_FOR_A_TRACEBACK:
        return None
    try:
        new_driver(False, most=min(last + 1, failed.horizon)).run((), None)
    except StrategyError as clearer:
        return clearer
    return None
