"""Study files: as people save them, as people get them wrong, and the verdicts on what they claim."""

import pytest

import fairgame as fg
import kit
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.settings import Settings
from fairgame.evaluation.statements import expand_statements
from fairgame.questions.claims.judging import judge_claims
from fairgame.questions.registry import named
from fairgame.questions.subject import read_study, read_subject

GAME = kit.small(
    "table.note(FACE, label=table.pick(3))\ntable.win(table.pick(rules.players))",
    parts="FACE = game.event('face', labels=['Ä', 'b', 'c'])\ngame.variant('crowd', players=5)",
)
HEAD = f'game = "{GAME.as_posix()}"\n'


def saved(folder, text, encoding="utf-8", newline="\n"):
    (path := folder / "study.toml").write_text(text, encoding=encoding, newline=newline)
    return path


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_study_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    text = HEAD + '[[claim]]\nsays = "Ä comes up"\nmetric = "win"\nnear = "1/2"\n'
    plain = read_study(saved(tmp_path, text))
    assert read_study(saved(tmp_path, text, encoding, newline)) == plain
    assert plain.claim[0].limits == (0.475, 0.525)


def test_a_game_is_found_beside_its_study_and_options_come_last(tmp_path):
    study = saved(GAME.parent, 'game = "game.py"\nn = "2k"\nseed = 3\nrules = { players = 3 }\nfair_within = "10%"')
    subject = read_subject(study, {"seed": 4, "variant": "crowd"})
    assert (subject.match.seats, subject.settings) == (5, Settings(n=2000, seed=4, fair_within=0.1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plya = 'random'", 'no key "plya". Did you mean "play"'),
        ("rules = { palyers = 3 }", 'Did you mean "players"'),
        ("forbid = ['seat_cant_win']", 'Did you mean "seat_cannot_win"'),
        ("variant = 'crowed'", 'Did you mean "crowd"'),
        ("n = 0", "at least 1"),
        ("fair_within = 5", "from 0 to under 1"),
        ("format = 2", "format 2"),
        ("log = 'plays.csv'", "either a game"),
        ("play = random", "cannot be read as TOML"),
        ("[[claim]]\nmetirc = 'win'\nmin = 0", 'claim 1: there is no key "metirc". Did you mean "metric"'),
        ("[[target]]\nmetric = 'seat_gapp'\nmax = 1", 'target 1: .*Did you mean "seat_gap"'),
        ("[[claim]]\nmetric = 'win'", 'Give either "near"'),
        ("[[claim]]\nmetric = 'win'\nmin = 2\nmax = 1", "nothing could meet it"),
        ("[[claim]]\nmetric = 'win'\nnear = 'half'", '"near" takes a number'),
        ("[[claim]]\nmetric = 'win'\nmin = 0\nseed = 1", "belongs at the top"),
        ("[claim]\nmetric = 'win'\nmin = 0", "two brackets"),
        ("[[claim]]\nmetric = 'win'\nmin = 0\nover = { players = '4..2' }", "must count upward"),
    ],
)
def test_a_faulty_study_is_refused_with_its_name(tmp_path, text, message):
    with pytest.raises(fg.InputError, match=f"^study.toml.*{message}"):
        read_subject(saved(tmp_path, HEAD + text), {}).check_statements()


@pytest.mark.parametrize(
    ("claim", "exact", "simulated"),
    [
        ("metric = 'win.seat1'\nmax = 0.5", "holds", "undecided"),
        ("metric = 'win.seat1'\nmin = 0.7", "fails", "fails"),
        ("metric = 'win.seat1'\nnear = 0.45\nwithin = 0.5", "holds", "holds"),
        ("metric = 'win.seat1'\nnear = 0.2\nvariant = 'crowd'", "holds", "undecided"),
        ("metric = 'event.face[*].ever'\nnear = '1/3'", "holds", "undecided"),
        ("metric = 'win.seat1'\nmin = 0.4\nover = { players = '2..5' }", "fails", "fails"),
        ("metric = 'event.face[b].per_game.p90'\nmin = 1", "holds", "holds"),
        ("metric = 'score.seat1'\nmax = 1", "undecided", "undecided"),
    ],
)
def test_a_claim_holds_fails_or_is_undecided(tmp_path, claim, exact, simulated):
    match = kit.match(GAME, interpret=True)
    asked = expand_statements(read_study(saved(tmp_path, f"{HEAD}[[claim]]\n{claim}")), match, "study.toml")
    evaluator = Evaluator(Settings(n=400))
    verdicts = [judge_claims(evaluator, asked, named(1.5).at_effort(effort))[0].verdict for effort in (1, 1e-9)]
    assert verdicts == [exact, simulated]
