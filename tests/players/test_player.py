import pytest

import fairgame as fg
from kit import small


@pytest.mark.parametrize(
    "play", ["random(without=b)", "stubborn(without='pick.b')", "search(n=20, without=B)", "best(without=b)"]
)
def test_a_barred_option_is_taken_only_when_there_is_no_other(play):
    step = """
        table.offer(1)
        table.note(FORCED, table.choose_offered(PICK) == 1)
        table.win(int(table.choose(PICK) != 1))"""
    parts = "PICK = game.decision('pick', labels='abc')\nFORCED = game.event('forced')\n"
    parts += "@game.strategy\ndef stubborn(s, rules, ask):\n    return 1"
    found = fg.simulate(small(step, parts=parts), play=[play, "random"], n=100).metrics.value
    assert (found["win.seat1"], found["event.forced.rate"]) == (0, 1)


@pytest.mark.parametrize(("play", "words"), [("search(n=0)", "from 1"), ("best(without=hodl)", 'Did you mean "hold"')])
def test_bad_parameters(play, words):
    with pytest.raises(fg.InputError, match=words):
        fg.simulate("pig", play=play)
