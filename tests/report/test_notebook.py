import matplotlib
import pytest

import olgame
from olgame.adversaries import Alternating, Orthonormal
from olgame.players import Hedge, Perceptron


def test_a_match_plots_regret_or_what_a_bound_limits():
    game = olgame.Classification(radius=1.0, margin=0.5)
    match = olgame.play(game, Perceptron(), Orthonormal(), rounds=6, compiled=False)
    for quantity in ("regret", "updates"):
        axes = match.plot(quantity).axes[0]
        assert axes.get_ylabel() == quantity
        assert axes.lines[0].get_xydata()[-1].tolist() == [6, 4]
    with pytest.raises(olgame.InputError, match="'updates'"):
        match.plot("update")


def test_a_figure_shows_itself_and_leaves_the_users_settings_alone():
    match = olgame.play(olgame.Experts(experts=2), Hedge(), Alternating(), 9, compiled=False)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert match.plot()._repr_png_().startswith(b"\x89PNG")
        assert matplotlib.rcParams["font.size"] == 30


def test_a_match_shows_as_a_table_in_which_names_stay_text():
    class Named(Hedge):
        def guarantees(self, game):
            return [olgame.Bound("<script>", lambda prefix: 12345.0, statement="a < b")]

    match = olgame.play(olgame.Experts(experts=2), Named(), Alternating(), 9, compiled=False)
    cells = match._repr_html_()
    assert "<td>&lt;script&gt;</td><td>a &lt; b</td><td>regret ≤ 12,345</td>" in cells
    assert f"<td>{match.regret:.4g}</td>" in cells
    assert "<script>" not in cells
