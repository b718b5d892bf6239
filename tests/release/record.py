"""Writes `recorded/` from whichever fairgame is imported, which must be the release. See README.md."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import observations as seen

import fairgame as fg

WRITTEN = seen.RECORDED / "written"


def save(name, data):
    (seen.RECORDED / f"{name}.json").write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")


def in_a_copy(observe, *arguments):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        seen.copy_inputs(folder)
        return observe(*arguments)


def write_files():
    fg.check("duel.toml", "searching.toml", update=True)
    fg.check("duel.toml", out="balance.md")
    fg.report("duel.toml", out="report", summary=True)
    with Path("report/duel.md").open("a", encoding="utf-8") as summary:
        summary.write(seen.OWN_TEXT)
    for name in ("rows.csv", "rows.parquet"):
        fg.simulate(**seen.ROWS, out=name)
    shutil.rmtree(WRITTEN, ignore_errors=True)
    shutil.copytree(
        ".", WRITTEN, ignore=shutil.ignore_patterns("__pycache__", *(one.name for one in seen.INPUTS.iterdir()))
    )


def main():
    names = {"fairgame": [*fg.__all__, "list"], "fairgame.testing": seen.MODULES["fairgame.testing"].__all__}
    save("names", {module: {one: seen.public_name(module, one) for one in names[module]} for module in names})
    save("flags", {one: seen.flags(one) for one in sorted({line.split()[0] for line in seen.COMMANDS})})
    save("results", {call: in_a_copy(seen.result, call) for call in seen.CALLS})
    save("commands", {line: in_a_copy(seen.printed_json, line) for line in seen.COMMANDS})
    save("matches", {name: seen.games(60, **match) for name, match in seen.MATCHES.items()})
    save("exact", {name: seen.exact_figures(name) for name in seen.SOLVABLE})
    in_a_copy(write_files)
    save("bundled", {one["name"]: seen.bundled_games(one["name"]) for one in fg.list().to_dict()["games"]})


if __name__ == "__main__":
    main()
