"""A file that is no game, and settings that make none, are refused with the cause."""

import pytest

import fairgame as fg
import kit

GAME = "class State(fg.State): pass\ngame = fg.Game('G', fg.Rules, State)\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def step(:", r"game\.py, line 7: Python cannot read this"),
        ("x = 1", r"game\.py has no `game`"),
        (GAME, r"game\.py has no step"),
        (GAME + "@game.step\ndef step(s): pass", r"line 9: step must take \(s, rules, table\)"),
        (GAME + "game.variant('quick', gaol=5)", r'line 9: The variant "quick" sets "gaol"'),
        ("class State(fg.State):\n    hand = []", r'line 7: The field "hand".*fg\.array'),
        ("x = fg.per_saet()", r'line 7: .*Did you mean "per_seat"'),
    ],
)
def test_a_faulty_file_is_named(text, said):
    with pytest.raises(fg.RuleFileError, match=said) as raised:
        fg.load(kit.written(text))
    assert raised.value.status == 2


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"players": 99}, "from 1 to 6, not 99"),
        ({"gaol": 50}, 'pig.py has no rule "gaol". Did you mean "goal"'),
        ({"play": "hold_at(ponts=3)"}, 'Did you mean "points"'),
        ({"play": ["random"] * 3}, "3 plays were given for 2 seats"),
    ],
)
def test_a_wrong_setting_is_refused(options, said):
    with pytest.raises(fg.InputError, match=said):
        kit.match("pig", **options)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(encoding):
    path = kit.small("table.end()", name="Café")
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert fg.load(path).name == "Café"
