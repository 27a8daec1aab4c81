"""Players, for testing what an adversary claims to force."""

from typing import Any

from hypothesis import strategies as st

from ..base.arguments import check_instance
from ..base.errors import InputError
from ..protocol import generators
from ..protocol.game import Game, Plays
from ..protocol.strategies import Adversary, Player
from ..search.players.roster import Roster

_ANY_HORIZON = 30


def players(
    game: Game, *, against: Adversary | None = None, plays: Plays | None = None
) -> st.SearchStrategy[Player]:
    """Built-in players with varied keys, and made-up ones. None is told the match's seed.

    Args:
        against: The adversary, which may settle the game's sizes. Players that draw in secret
            are left out unless it is given, and can meet them.
        plays: Only players of this sort: "score", "mean" or "draw".
    """
    check_instance(game, Game)
    adversary = None if against is None else generators.adversary(against)
    roster = Roster(game, adversary, _ANY_HORIZON)

    def suits(player: Any) -> bool:
        seated = player.stand_in(roster.game)
        secret = seated.plays == "draw" and not hasattr(seated, "distribution")
        # Whether the minimax player can solve the game depends on a horizon not yet drawn.
        solves = hasattr(player, "max_states")
        return plays in (None, seated.plays) and not solves and not (secret and against is None)

    roster.built_in = list(filter(suits, roster.built_in))
    roster.blank = list(filter(suits, roster.blank))
    if not roster.built_in and not roster.blank:
        raise InputError(f"no player of this {game.kind} game has plays = {plays!r}")
    return _drawn(roster)


@st.composite
def _drawn(draw: st.DrawFn, roster: Roster) -> Any:
    return roster.any(lambda options: options[draw(st.integers(0, len(options) - 1))])
