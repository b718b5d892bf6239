"""Small rule files for tests, written as text or kept in `rule_files/`."""

import dataclasses
import itertools
import os
import re
import shlex
import tempfile
import textwrap
from pathlib import Path

import fairgame as fg
from fairgame.documents.document import Details, Document, Section
from fairgame.documents.renderers.markdown import markdown
from fairgame.engine.engine import Program
from fairgame.evaluation.settings import Settings
from fairgame.exact.best_play import best_policy
from fairgame.players.match import Match
from fairgame.questions import registry
from fairgame.questions.option_values import learned_policy
from fairgame.questions.review import Review
from fairgame.questions.subject import Subject

RULE_FILES = Path(__file__).parent / "rule_files"
HEAD = "from enum import IntEnum\n\nimport numpy as np\n\nimport fairgame as fg\n\n"
_folder = tempfile.TemporaryDirectory(prefix="fairgame-tests-")
_numbers = itertools.count()


def written(text, name="game.py"):
    """Return the path of a new rule file: the usual imports, then this text."""
    path = Path(_folder.name) / str(next(_numbers)) / name
    path.parent.mkdir()
    path.write_text(HEAD + textwrap.dedent(text), encoding="utf-8")
    return path


def small(step, *, state="pass", players=2, rules="", options="", parts="", name="Small"):
    """Return the path of a rule file with this body for its step. `parts` goes between the game and the step."""

    def body(text):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    ")

    return written(
        f"class Rules(fg.Rules):\n    players: int = fg.rule({players}, 'Seats')\n{body(rules)}\n"
        f"class State(fg.State):\n{body(state)}\n"
        f"game = fg.Game({name!r}, Rules, State, {options})\n{textwrap.dedent(parts)}\n"
        f"@game.step\ndef step(s, rules, table):\n{body(step)}\n"
    )


def pasted(command):
    """Return the arguments that this system's shell gives fairgame for a command that fairgame printed."""
    if os.name != "nt":
        return shlex.split(command)[1:]
    words = re.findall(r'"((?:[^"]|"")*)"|(\S+)', command)
    return [bare or quoted.replace('""', '"') for quoted, bare in words[1:]]


def match(game, *variants, play=None, rotate=False, interpret=False, **rules):
    """Return a match of a bundled game or a rule file."""
    return Match(Program(fg.load(game), interpret), variants, rules, play, rotate, best_policy, learned_policy)


def review(match, **settings):
    """Return the review of a match, with every question answered."""
    return Review(Subject(match, Settings(**settings))).complete()


def answer(review, question):
    """Return a review's answer to the question of that name."""
    return review.answer(registry.question(question).module("section").ask)


def without_solver(monkeypatch, command):
    """Take the solver's seconds out of a command's allowances."""
    allowances = registry.question(command).command
    for purpose, allowance in allowances.items():
        monkeypatch.setitem(allowances, purpose, dataclasses.replace(allowance, solving=0.0))


def in_full(report):
    """Return a report as Markdown, with all that its page folds away."""

    def unfolded(blocks):
        return [one for block in blocks for one in (unfolded(block.blocks) if isinstance(block, Details) else [block])]

    return markdown(Document("", [Section(one.title, unfolded(one.blocks)) for one in report.whole.sections]))
