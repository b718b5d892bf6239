"""Builds rule files from the snippets in `engine/idioms/`.

A snippet is the body of a function of `s`, `rules`, `table`, `x` (0 to 5) and `y` (0 to 2). Blank lines separate the
snippets in a file. Each runs on a freshly dealt state from `box.txt`, and both its result and a checksum of the state
that it leaves are recorded as events.
"""

import textwrap
from pathlib import Path

import kit

FOLDER = Path(__file__).parent / "engine" / "idioms"


def snippets(name):
    """Return the snippets in `engine/idioms/NAME.txt`."""
    return (FOLDER / f"{name}.txt").read_text(encoding="utf-8").strip().split("\n\n")


def rule_file(bodies):
    """Return the path of a rule file whose event `n` has the result of snippet `n`."""
    text = (FOLDER / "box.txt").read_text(encoding="utf-8")
    for n, body in enumerate(bodies):
        text += f"\nRESULT{n}, AFTER{n} = game.event('result {n}'), game.event('after {n}')\n"
        text += f"def idiom{n}(s, rules, table, x, y):\n{textwrap.indent(body, '    ')}\n"
    text += "\n@game.step\ndef step(s, rules, table):\n    x, y = table.pick(6), table.pick(3)\n"
    for n in range(len(bodies)):
        text += f"    deal(s, table)\n    table.note(RESULT{n}, idiom{n}(s, rules, table, x, y))\n"
        text += f"    table.note(AFTER{n}, summed_up(s))\n"
    return kit.written(text + "    table.end()\n")
