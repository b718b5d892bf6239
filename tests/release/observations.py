"""What a user can see of fairgame, as plain data. The same code describes the release and the present source.

It uses only the public API and the entry point of the command line, since all else is free to move.
"""

import hashlib
import inspect
import io
import json
import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import fairgame as fg
import fairgame.testing
from fairgame.cli.main import main

INPUTS, RECORDED = Path(__file__).parent / "inputs", Path(__file__).parent / "recorded"
MODULES = {"fairgame": fg, "fairgame.testing": fairgame.testing}
CHEAP = {"n": 200, "effort": 0.05}
TYPED = "strike\n" * 20  # what the person at the terminal answers

# Each call and command runs in a copy of `inputs`.
CALLS = {
    "cards": lambda: fg.cards("duel.py", **CHEAP),
    "check": lambda: fg.check("duel.toml"),
    "choices": lambda: fg.choices("duel.py"),
    "compare": lambda: fg.compare("duel.py", to="long"),
    "drama": lambda: fg.drama("duel.py", **CHEAP),
    "list": lambda: fg.list(),
    "list of a game": lambda: fg.list("duel.py"),
    "load": lambda: fg.load("duel.py"),
    "new": lambda: fg.new("mine.py"),
    "play": lambda: fg.play("duel.py"),
    "playtests": lambda: fg.playtests("plays.csv", game="duel.py", n=200),
    "replay": lambda: fg.replay("duel.py"),
    "report": lambda: fg.report("duel.py", **CHEAP),
    "report of several": lambda: fg.report("duel.py", "duel.toml", **CHEAP),
    "restrict": lambda: fg.restrict("duel.py", **CHEAP),
    "roles": lambda: fg.roles("duel.py", **CHEAP),
    "simulate": lambda: fg.simulate("duel.py", n=200),
    "skill": lambda: fg.skill("duel.py", **CHEAP),
    "solve": lambda: fg.solve("duel.py"),
    "sweep": lambda: fg.sweep("duel.py", "health=3..4"),
    "tournament": lambda: fg.tournament("duel.py", **CHEAP),
    "tune": lambda: fg.tune("duel.toml", "die[1]=3..4"),
    "assert_balanced": lambda: fairgame.testing.assert_balanced("duel.toml"),
    "Scene": lambda: fairgame.testing.Scene("duel.py"),
    "Sheet": lambda: next(one for one in rule_values("skirmish") if isinstance(one, fg.Sheet)),
}
COMMANDS = [
    "cards duel.py --event played -n 200 --effort 0.05",
    "check duel.toml",
    "check duel.toml searching.toml --update",
    "choices duel.py --top 3",
    "compare duel.py --to long",
    "drama duel.py -n 200 --effort 0.05",
    "list",
    "list duel.py",
    "new mine.py --template deck",
    "play duel.py --seat 2",
    "playtests plays.csv --game duel.py -n 200",
    "replay duel.py --where 'winner == 2' -n 200",
    "report duel.toml",
    "restrict duel.py -n 200 --effort 0.05",
    "roles duel.py -n 200 --effort 0.05",
    "simulate duel.py -n 200 --variant long --set die[0]=4 --play daring --play random --rotate",
    "skill duel.py -n 200 --effort 0.05",
    "solve duel.py",
    "sweep duel.py --over health=3..4",
    "tournament duel.py -n 200 --effort 0.05",
    "tune duel.toml --over die[1]=3..4",
]
DUEL, SHORT_PIG = str(INPUTS / "duel.py"), {"game": "pig", "rules": {"goal": 12}}
MATCHES = {
    "random": {"game": DUEL, "play": "random"},
    "a variant and a parameter": {"game": DUEL, "variant": "long", "play": "daring(behind=2)"},
    "search": {"game": DUEL, "play": ["search(n=20)", "random"]},
    "search like a strategy": SHORT_PIG | {"play": "search(n=10, like=hold_at, turns=4)"},
    "search with secrets": {"game": "kuhn_poker", "play": "search(n=20)"},
    "best": SHORT_PIG | {"play": "best"},
    "best against a strategy": {"game": DUEL, "play": ["daring", "best"]},
    "best with secrets": {"game": "kuhn_poker", "play": "best"},
    "rotate": {
        "game": "pig",
        "rules": {"players": 3},
        "play": ["hold_at", "hold_at(points=9)", "random"],
        "rotate": True,
    },
    "a strategy without": {"game": DUEL, "play": ["daring(without=strike)", "random"]},
    "search without": {"game": DUEL, "play": ["search(n=10, without=swing)", "random(without=strike)"]},
    "best without": SHORT_PIG | {"play": ["best(without=hold)", "best"], "rotate": True},
}
SOLVABLE = {
    "duel": {"game": DUEL},
    "duel, best against random": {"game": DUEL, "play": ["best", "random"], "rotate": True},
    "pig": {"game": "pig", "rules": {"goal": 30}},
    "pig, best": SHORT_PIG | {"play": "best"},
    "pig, best without": SHORT_PIG | {"play": ["best(without=hold)", "best"]},
    "tic-tac-toe": {"game": "tic_tac_toe", "play": "random"},
    "kuhn poker": {"game": "kuhn_poker", "play": ["honest", "bluffer"]},
    "kuhn poker, best": {"game": "kuhn_poker", "play": "best", "metric": "score.seat1"},
}
ROWS = {"game": DUEL, "n": 40, "seed": 5, "play": ["daring", "random"], "rotate": True}
OWN_TEXT = "\n## Conclusions\n\nThe rogues' die is *too* large: try `die[1]=2`. Café rules, 50% & <b>more</b>.\n"


def copy_inputs(folder):
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))


def rule_values(name):
    rules = fg.load(name).rules()
    return [getattr(rules, one) for one in fg.list(name).to_dict()["rules"]]


def parameters(function):
    """Return the name, kind and default of each parameter. One that is required has a default of None."""
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def own_names(thing):
    """Return the public attributes of a class or an object, apart from those that Python's own types give it."""
    kind = thing if inspect.isclass(thing) else type(thing)
    inherited = {name for base in kind.__mro__ if base.__module__ == "builtins" for name in dir(base)}
    names = {*dir(thing), *inspect.get_annotations(kind)} if inspect.isclass(thing) else set(dir(thing))
    public = {name for name in names - inherited if not name.startswith("_")}
    return sorted(public | names & {"__getitem__", "__iter__", "__len__", "_repr_html_"} - inherited)


def public_name(module, name):
    """Describe a function by its parameters, and a class by its public bases, attributes and methods too."""
    thing = getattr(MODULES[module], name)
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing)}
    members = {one: getattr(thing, one, None) for one in own_names(thing)}
    found = {
        "bases": [
            one.__name__ for one in thing.__mro__[1:] if one.__module__ == "builtins" or one.__name__ in fg.__all__
        ],
        "members": {
            one: {"parameters": parameters(it)} if inspect.isfunction(it) else {} for one, it in members.items()
        },
    }
    if inspect.isfunction(thing.__init__):
        found["parameters"] = parameters(thing.__init__)
    return found


def result(call):
    """Describe what a call returns, whatever its class is named. Every attribute is read."""
    with mock.patch("sys.stdin", io.StringIO(TYPED)), redirect_stdout(io.StringIO()):
        made = CALLS[call]()
    return {name: _attribute(getattr(made, name)) for name in own_names(made)}


def _attribute(value):
    if inspect.ismethod(value):
        return {"parameters": parameters(value)}
    if isinstance(value, pd.DataFrame):
        return {"columns": [str(one) for one in value.columns], "index": [str(one) for one in value.index.names]}
    if isinstance(value, list | tuple) and value and hasattr(value[0], "_fields"):
        return {"fields": list(value[0]._fields)}
    return {}


def run(line):
    """Return the exit status and the output of a command line."""
    with mock.patch("sys.stdin", io.StringIO(TYPED)), redirect_stdout(io.StringIO()) as output:
        status = main(shlex.split(line))
    return status, output.getvalue()


def flags(command):
    """Return the flags in a command's help, and whether each takes a value."""
    _, text = run(f"{command} --help")
    return {flag: bool(value) for flag, value in re.findall(r"^  (?:-h, )?(--?[a-z][a-z-]*)( [A-Z])?", text, re.M)}


def printed_json(line):
    """Return a command's exit status, what it says that it analysed, and the path of every key in its JSON."""
    status, text = run(f"{line} --json")
    data = json.loads(text)
    subject = {key: data[key] for key in ("format", "game", "rules", "play")}
    return {"status": status, "subject": subject, "keys": sorted(key_paths(data))}


def key_paths(data, path=""):
    """Return the paths to the keys in JSON. A list adds `[]`, and the three keys of an estimate count as one."""
    if isinstance(data, list):
        return {found for item in data for found in key_paths(item, f"{path}[]")}
    if not isinstance(data, dict):
        return set()
    estimate = {"value", "low", "high"} if data.keys() >= {"value", "low", "high"} else set()
    found = {f"{path}/value,low,high"} if estimate else set()
    for key in data.keys() - estimate:
        found |= {f"{path}/{key}"} | key_paths(data[key], f"{path}/{key}")
    return found


def games(n, **match):
    """Return a digest of each column of the games that seed 7 plays."""
    return {name: _digest(column) for name, column in fg.simulate(**match, n=n, seed=7).games.items()}


def _digest(column):
    cells = [
        "" if pd.isna(one) else one if isinstance(one, str) else repr(float(np.round(float(one), 9)) + 0.0)
        for one in column
    ]
    return hashlib.sha256(",".join(cells).encode()).hexdigest()[:12]


def bundled_games(name):
    return {play: games(8, game=name, play=None if play == "default" else play) for play in ("default", "random")}


def exact_figures(name):
    data = fg.solve(**SOLVABLE[name]).to_dict()
    return {"values": {key: one["value"] for key, one in data["metrics"].items()}, "fractions": data["fractions"]}
