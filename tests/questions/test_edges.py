import fairgame as fg
from kit import small


def test_a_share_cannot_move_by_more_than_the_whole():
    step = "table.shuffle(s.deck)\ntable.win(rules.winner)"
    path = small(step, rules="winner: int = fg.rule(0)", state="deck: fg.Ints = fg.array(30, start=range(30))")
    changes = fg.compare(path, to="winner=1", n=50).to_dict()["changes"]
    assert changes["win.seat1"]["low"] == -1 < changes["win.seat1"]["high"] < -0.8
    assert changes["win.seat2"]["high"] == 1
