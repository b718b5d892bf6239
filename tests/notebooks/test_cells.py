"""A game defined in the cells of a real IPython kernel: every edit takes effect, and none reaches an old version."""

import ast
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

# One seat rolls a die once and scores START + 2 * BONUS + the roll, so each figure below can be worked out by hand.
CELLS = {
    "constant": "BONUS = 10\nEXTRA = [0]",
    "helper": "def bonus():\n    return 2 * BONUS + EXTRA[0]",
    "classes": """
class Rules(fg.Rules):
    sides: int = fg.rule(6, min=1)

class State(fg.State):
    total: int = 0
    spare: fg.Ints = fg.array(lambda rules: BONUS)

    def gain(self):
        return bonus()
""",
    "game": 'game = fg.Game("Toss", Rules, State, plays_for="score")',
    "event": 'HIGH = game.event("high", "A six")',
    "decision": "@game.decision\nclass Move(IntEnum):\n    ROLL = 0\n    PASS = 1",
    "variant": 'game.variant("small", sides=2)',
    "setup": "@game.setup\ndef setup(s, rules, table):\n    s.total = 100",
    "step": """
@game.step
def step(s, rules, table):
    pips = table.roll(rules.sides) if table.choose(Move) == Move.ROLL else 0
    table.note(HIGH, pips == 6)
    table.score(0, s.total + s.gain() + pips)
    table.end()
""",
    "strategy": "@game.strategy\ndef keen(s, rules, ask):\n    return Move.ROLL",
    "formula": '@game.formula()\ndef odds(rules):\n    return {"score.seat1": 100 + bonus() + (rules.sides + 1) / 2}',
}
WHOLE = "\n".join(CELLS.values())
OPENING = """
import warnings
from enum import IntEnum
import fairgame as fg
from fairgame.testing import Scene
warnings.simplefilter("error", fg.SlowGameWarning)
def score(of, **options):
    return Scene(of, **options).step(dice=[1]).scores[0]
"""


class Notebook:
    def __init__(self, client):
        self.client = client

    def outputs(self, cell, **options):
        seen = []
        self.client.execute_interactive(cell, output_hook=seen.append, timeout=300, stop_on_error=False, **options)
        return [one["content"] for one in seen if one["msg_type"] not in ("status", "execute_input")]

    def run(self, *cells, **options):
        """Run cells in order, and return the value of the last."""
        for cell in cells:
            outputs = self.outputs(cell, **options)
            assert not (errors := [one for one in outputs if "evalue" in one]), "\n".join(errors[0]["traceback"])
        values = [one["data"]["text/plain"] for one in outputs if "execution_count" in one]
        return ast.literal_eval(values[0]) if values else None

    def error(self, cell):
        return "\n".join(self.outputs(cell)[-1]["traceback"])


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        manager, client = start_new_kernel(cwd=folder)
    notebook = Notebook(client)
    # Every `%reset` collects garbage, which is quick only if the libraries' own objects are set aside.
    notebook.run("import gc, fairgame.testing", "gc.freeze()")
    yield notebook
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def blank(kernel):
    kernel.run("%reset -f", OPENING)
    return kernel


@pytest.fixture
def spread(blank):
    assert blank.run(*CELLS.values(), "score(game)") == 121
    return blank


def edited(part, old, new):
    assert old in CELLS[part]
    return CELLS[part].replace(old, new)


@pytest.mark.parametrize(
    ("cell", "question", "answer"),
    [
        ("BONUS = 20", "score(game), len(Scene(game).state.spare)", (141, 20)),
        ("EXTRA[0] = 5", "score(game)", 126),
        (edited("helper", "2 *", "3 *"), "score(game)", 131),
        (edited("setup", "100", "200"), "score(game)", 221),
        (edited("step", "+ pips", "- pips"), "score(game)", 119),
        (edited("strategy", "ROLL", "PASS"), "Scene(game).step().scores", [120]),
        (edited("variant", "2", "3"), "Scene(game, variant='small').rules.sides", 3),
        (
            edited("event", "A", "Any"),
            "[one.doc for one in game.events], Scene(game).step([6]).noted('high')",
            (["Any six"], 1),
        ),
        (CELLS["decision"] + "\n    WAIT = 2", "Scene(game).step().offered", [[0, 1, 2]]),
        (
            edited("formula", "100", "0"),
            "[one.function(Rules()) for one in fg.load(game).formulas]",
            [{"score.seat1": 23.5}],
        ),
    ],
)
def test_one_cell_run_again_takes_effect_and_leaves_a_kept_version_alone(spread, cell, question, answer):
    assert spread.run("old = fg.load(game)", cell, cell, question) == answer
    assert spread.run("score(old), len(Scene(old).state.spare)") == (121, 10)


@pytest.mark.parametrize("name", ["Rules", "State"])
def test_a_class_defined_again_says_which_cells_to_run(spread, name):
    classes = edited("classes", "(6", "(8").replace("int = 0", "int = 7").strip().split("\n\n", 1)
    spread.run(classes[name == "State"])
    assert f"The class {name} was defined again" in spread.error("score(game)")
    spread.run(*list(CELLS.values())[3:])
    assert spread.run("game.rules().sides, game.state.__fields__['total'].start") == ((8, 0), (6, 7))[name == "State"]
    assert spread.run("score(game)") == 121


def test_a_new_game_does_not_silently_lack_the_cells_that_were_not_run_again(spread):
    spread.run(CELLS["game"], CELLS["decision"], CELLS["step"], CELLS["strategy"])
    assert 'the event "high" of an earlier version' in spread.error("score(game)")
    spread.run(CELLS["event"])
    assert "It lacks setup (Cell In[" in spread.error("score(game)")
    assert spread.run("del setup", "score(game)") == 21


@pytest.mark.parametrize("cells", [[WHOLE], list(CELLS.values())], ids=["one cell", "several"])
def test_a_replaced_game_keeps_its_constants_and_helpers(blank, cells):
    blank.run(*cells, "BONUS = 15", "old = game")
    blank.run(*(cell.replace("= 10\n", "= 30\n").replace("2 *", "3 *") for cell in cells))
    assert blank.run("score(old), score(game)") == (131, 191)


def test_two_games_keep_the_names_of_their_own_cells_and_share_the_rest(blank):
    own = WHOLE.replace("EXTRA = [0]", "")
    blank.run("EXTRA = [0]", own, own.replace("game", "other").replace("= 10\n", "= 30\n"))
    assert blank.run("score(game), score(other)") == (121, 161)
    assert blank.run("EXTRA = [1]", "score(game), score(other)") == (122, 162)


def test_a_cached_helper_forgets_what_an_edit_outdates(spread):
    spread.run("import functools\n@functools.cache\n" + CELLS["helper"], "bonus()", "BONUS = 20")
    assert spread.run("fg.load(game).formulas[0].function(Rules())") == {"score.seat1": 143.5}


def test_an_old_version_that_cannot_be_kept_is_refused(spread):
    card = (
        "class Card:\n    def worth(self):\n        return BONUS\nCARD = Card()\ndef bonus():\n    return CARD.worth()"
    )
    assert spread.run(card, "old = fg.load(game)", "BONUS = 20", "score(game)") == 121
    assert 'Card.worth reads "BONUS"' in spread.error("score(old)")


def test_a_slip_within_one_cell_is_still_an_error(spread):
    assert "already, on line 1" in spread.error(CELLS["setup"] + "\n" + CELLS["setup"])
    assert "two events" in spread.error(CELLS["event"] + "\n" + CELLS["event"])


def test_a_mistake_names_its_cell_and_line_with_no_traceback(spread):
    count = spread.run("get_ipython().execution_count")
    spread.run(edited("setup", "total", "totl"))
    said = spread.error("fg.simulate(game)")
    assert said.startswith("Cell In[") and int(said[8:].partition("]")[0]) in (count, count + 1)
    assert said.endswith('line 3: There is no field "totl". Did you mean "total"?\n    s.totl = 100')


def test_what_needs_a_file_says_so(spread):
    assert "Save Toss as one" in spread.error("fg.check(game)")
    assert "save Toss as one" in spread.error("fg.tune(game, 'sides=2..3')")
    assert "old = fg.load(game)" in spread.error("fg.compare(game, game)")


def test_a_sheet_is_found_in_the_working_folder_and_read_afresh(blank):
    cell = WHOLE.replace("min=1)", "min=1)\n    cards: fg.Sheet = fg.sheet('cards.csv')").replace(
        "+ pips", "+ rules.cards.cost[0]"
    )
    write = "_ = open('cards.csv', 'w').write('name,cost\\nImp,{}')"
    assert blank.run(write.format(3), cell, "score(game)") == 123
    assert blank.run(write.format(4), "score(game)") == 124


def test_a_cell_can_add_to_a_game_from_a_file(blank):
    cell = "@game.strategy\ndef mine(s, rules, ask):\n    return {}"
    blank.run("game = fg.load('pig')", cell.format(0), cell.format(1))
    assert blank.run("Scene(game, play='mine').step().seat, fg.load(game).path") == (1, None)


def test_every_question_runs_in_machine_code_and_earlier_results_stay(blank):
    card = "class Card:\n    def twice(self, n):\n        return 2 * n\nCARD = Card()\n"
    whole = WHOLE.replace("2 * BONUS", "CARD.twice(BONUS)").replace("class Rules", card + "class Rules")
    whole = whole.replace("class Card:", "class Card(NamedTuple):\n    cost: int = 0")
    blank.run("from typing import NamedTuple", whole, "old = game\nrun = fg.simulate(game, n=500)")
    blank.run("report = fg.report(game, effort=0.01)", whole.replace("= 10\n", "= 30\n"))
    assert blank.run("sorted(set(map(int, run.games['score.seat1'])))") == list(range(121, 127))
    assert blank.run("[one.code for one in report.findings if 'mismatch' in one.code]") == []
    assert blank.run("float(fg.solve(game).fractions['score.seat1'])") == 163.5
    change = blank.run("found = fg.compare(old, game)\nfound.to_dict()['changes']['score.seat1']")
    assert (change["before"], change["after"]) == pytest.approx((123.5, 163.5))
    assert blank.run("found.document().title") == "From old to game"
    swept = blank.run("fg.sweep(game, 'sides=1,3', metric='score.seat1').metrics['score.seat1'].tolist()")
    assert swept == pytest.approx([161, 162])
    assert blank.run(
        "bool(fg.playtests(run.games, game=old, n=500).agrees), bool(fg.playtests(run.games, game=game, n=500).agrees)"
    ) == (True, False)
    shown = blank.run("report._repr_html_()")
    assert "fg.playtests(&#34;plays.csv&#34;, game=game" in shown and "<code>fairgame" not in shown
    told = blank.run("repr(fg.replay(old, game=3, rules={'sides': 4}))")
    again = 'fg.replay(old, rules="sides=4", seed=0, game=3)'
    assert again in told and blank.run(f"repr({again})") == told
    played = blank.run("_ = fg.play(game)", allow_stdin=True, stdin_hook=lambda _: blank.client.input("pass"))
    assert played is None and "160" in blank.run("repr(_)")


def test_a_result_is_a_table_and_its_chart_shows_once_with_or_without_pyplot(blank):
    (table,) = blank.outputs("solved = fg.solve('pig', rules={'goal': 4})\nsolved")[-1:]
    assert "<table>" in table["data"]["text/html"]
    for before in ("", "import matplotlib.pyplot as plt\nplt.close(plt.figure())"):
        blank.run(before)
        assert ["image/png" in one.get("data", ()) for one in blank.outputs("solved.plot()")] == [True]


def test_progress_takes_one_place_and_leaves_it_empty(blank):
    cell = """
from unittest.mock import patch
from fairgame.simulation import progress
with patch.object(progress, "DELAY_SECONDS", -1):
    for name in ("<a>", "b"):
        with progress.progress(name, 10) as update:
            update(4)
"""
    outputs = blank.outputs(cell)
    assert len({one["transient"]["display_id"] for one in outputs}) == 1
    assert outputs[1]["data"]["text/html"] == '&lt;a&gt; <progress value="4" max="10"></progress> 4 games'
    assert not any(outputs[-1]["data"].values())


@pytest.mark.slow
def test_a_script_keeps_a_version_and_a_prompt_says_why_it_is_slow(tmp_path):
    script = OPENING.replace('"error"', '"always"') + WHOLE + "\nrun = fg.simulate(game, n=50)\nBONUS = 20\n"
    script += "print(run.games['score.seat1'].max(), score(game))"
    (tmp_path / "script.py").write_text(script)
    for words, is_slow in ((["script.py"], False), (["-"], True)):
        done = subprocess.run([sys.executable, *words], input=script, cwd=tmp_path, text=True, capture_output=True)
        assert [float(word) for word in done.stdout.split()] == [126, 141], done.stderr
        assert ("Python did not keep its source" in done.stderr) == is_slow
