"""Writes a small program for each seed, by expanding the rules in `grammar.txt` at random."""

import random
import re
import textwrap
import warnings
from pathlib import Path

from fuzz import reference

DEPTH = 2  # of the rules within a rule, below which only leaves are drawn
RARE_WEIGHT = 0.1
LEAF_CHANCE = 0.35
# For each variable, how it starts and how it is logged at the end. A program has only those that it mentions.
VARIABLES = {
    "a": ("x - 2", "see(log, a)"),
    "v": ("y + 1", "see(log, v)"),
    "u": ("x / 2", "see(log, u)"),
    "p": ("x > 1", "see(log, p)"),
    "t": ("(y, x)", "show(log, t)"),
    "xs": ("[x, 3, y, 1]", "show(log, xs)"),
    "ys": ("[2, y]", "show(log, ys)"),
    "bag": ("{x, y, 8}", "show(log, sorted(bag))"),
    "rows": ("[[x, 1], [2, y]]", "show(log, rows[0] + rows[1])"),
    "cells": ("np.array([x, 3, y, 1])", "show(log, cells)"),
}
# The statement that logs a value of each kind, where that is not `see(log, VALUE)`.
LOGGED = {
    "do": "{}",
    "test": "see(log, 1 if {} else 0)",
    "set": "show(log, sorted({}))",
    "sky": "see(log, {} == Sky.RAIN)",
    "text": "see(log, {} == 'ore')",
    "troop": "see(log, {}.attack)",
    "pairs": "for v, a in {}:\n    see(log, v - 2 * a)",
    **dict.fromkeys(("list", "pair", "array", "card", "bid"), "show(log, {})"),
    **dict.fromkeys(("range", "lazy", "items"), "for v in {}:\n    see(log, v)"),
}


def read_grammar():
    """Return the leaves of each kind, and its other rules with their weights."""
    text = Path(__file__).with_name("grammar.txt").read_text(encoding="utf-8")
    leaves, rules = {}, {}
    for kind, section in re.findall(r"^\[(\w+)\]\n(.*?)(?:\n\n|\n\Z)", text, re.MULTILINE | re.DOTALL):
        entries = [entry.replace("\n|", "\n") for entry in re.split(r"\n(?![ |])", section)]
        leaves[kind] = [entry[1:] for entry in entries if entry[0] == "="]
        rules[kind] = {
            entry.removeprefix("?"): RARE_WEIGHT if entry[0] == "?" else 1 for entry in entries if entry[0] != "="
        }
    return leaves, rules


LEAVES, RULES = read_grammar()
# Seeds take these in turn, so any run of this many seeds has every rule. Shuffled, they vary a short run too.
FEATURED = [(kind, rule) for kind in RULES for rule in RULES[kind]]
random.Random(0).shuffle(FEATURED)


def program(seed):
    """Return the body of a function of `x`, `y` and `log`, which CPython can finish for a good part of the inputs."""
    rng = random.Random(seed)
    kind, rule = FEATURED[seed % len(FEATURED)]
    for attempt in range(1000):
        writer = Writer(rng)
        lines = [LOGGED.get(kind, "see(log, {})").format(writer.fill(rule, DEPTH))]
        lines.insert(rng.randrange(2), writer.draw("do", DEPTH))
        body = with_variables("\n".join(lines))
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                logs = reference.logs(body)
        except SyntaxError:  # such as `:=` in the iterable of a comprehension
            continue
        if sum(log is not None for log in logs) >= len(logs) // 3 - attempt // 10:  # some rules always raise
            return body
    raise AssertionError(f"This rule makes no valid program: {rule}")


def with_variables(code):
    """Return statements between those that set their variables and those that log them."""
    used = {name: ends for name, ends in VARIABLES.items() if re.search(rf"\b{name}\b", code)}
    starts = [f"{name} = {start}" for name, (start, _) in used.items()]
    return "\n".join([*starts, code, *(end for _, end in used.values())])


class Writer:
    """Expands the rules of one program."""

    def __init__(self, rng):
        self.rng = rng
        self.names = 0

    def draw(self, kind, depth):
        """Return code of a kind."""
        rules = RULES[kind]
        if depth <= 0 or not rules or self.rng.random() < LEAF_CHANCE:
            return self.fill(self.rng.choice(LEAVES[kind]), depth)
        return self.fill(self.rng.choices(list(rules), list(rules.values()))[0], depth - 1)

    def fill(self, rule, depth):
        """Return a rule with its holes filled. `$new` is a number that no other rule of the program gets."""
        self.names += 1

        def hole(found):
            return textwrap.indent(self.draw(found[2], depth), found[1] or "")

        return re.sub(r"(^ +)?\$([a-z]+)", hole, rule.replace("$new", str(self.names)), flags=re.MULTILINE)
