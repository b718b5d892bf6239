"""Every block of the manual and the README runs, in order, in an empty folder for each page.

| block                                 | is                                                                       |
| ------------------------------------- | ------------------------------------------------------------------------ |
| python, toml, csv, yaml `title="a.b"` | A file. It must parse, and the page must use it                          |
| the same, `title="a.b, continued"`    | More of that file                                                        |
| python                                | Code. A page's blocks share their names                                  |
| sh                                    | A command a line. Each must exit with 0                                  |
| text                                  | What the block before it printed. Spacing is free, and `...` skips text  |

`<!-- exit status 1 -->` before a block asks for that status. What a `text` block shows after `> ` is typed into the
block before it. A workflow's commands run too. Those that install software, start a server or call make never do.
"""

import csv
import io
import linecache
import os
import re
import shlex
import subprocess
import sys
import textwrap
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml

import fairgame as fg
from fairgame.cli.main import main
from fairgame.cli.parsing import declared_commands, parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SLOW_PAGES = {"ci.md", "price.md", "recipes.md", "testing.md", "tutorial.md"}  # each compiles, trains or starts pytest
FENCE = re.compile(r"^( *)(```+|~~~+)([^\n]*)\n(.*?)^\1\2 *$", re.DOTALL | re.MULTILINE)
STATUS = re.compile(r"<!-- exit status (\d+) -->\s*\Z")
HEADING = re.compile(r'(\w*)(?: title="([^",]+)(, continued)?")?')
PARSERS = {
    "python": lambda text: compile(text, "a file of the manual", "exec"),
    "toml": tomllib.loads,
    "csv": lambda text: list(csv.reader(io.StringIO(text), strict=True)),
    "yaml": yaml.safe_load,
}
INSTALLS = r"(python\S* -m )?(pip|pipx|uv|conda|mamba|micromamba|venv) |(source|\.) \S+activate$"
SERVES = r"(dask|jupyter (lab|notebook)|mkdocs serve)\b|fairgame .* --cluster local\b"
NOT_RUN = re.compile(rf"{INSTALLS}|{SERVES}|make\b")


@dataclass(frozen=True)
class Block:
    line: int
    kind: str
    file: str | None
    continued: bool
    text: str
    status: int


def blocks(page):
    found = []
    for fence in FENCE.finditer(page):
        line = page.count("\n", 0, fence.start()) + 1
        heading = HEADING.fullmatch(fence[3])
        assert heading, f"line {line}: cannot read {fence[3]!r}"
        kind, file, continued = heading.groups()
        assert kind in (PARSERS if file else ("python", "sh", "text")), f"line {line}: unknown kind {fence[3]!r}"
        status = int(said[1]) if (said := STATUS.search(page[: fence.start()])) else 0
        found.append(Block(line, kind, file, bool(continued), textwrap.dedent(fence[4]), status))
    assert not re.search("```|~~~", FENCE.sub("", page)), "a block is not closed"
    return found


def write(block):
    path = Path(block.file)
    text = (path.read_text(encoding="utf-8") + "\n\n" if block.continued else "") + block.text
    PARSERS[block.kind](text)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def command(line):
    """Run a line of a shell, and return its exit status. fairgame runs in this process, which saves starting it."""
    words = shlex.split(line, comments=True)
    if words[0] == "cd":
        os.chdir(words[1])
        return 0
    assert "--cluster" not in words, "a test cannot reach a cluster"
    if words[0] == "fairgame" and not {"|", ">", ">>", "<", "&&"} & set(words):
        return main(words[1:])
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(line, shell=True, env=os.environ | path, input="", capture_output=True, text=True)
    print(done.stdout, done.stderr)
    return done.returncode


def run(block, scope, typed):
    """Run a block of code or commands, and return what it printed."""
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed), patch("sys.stdin", io.StringIO(typed)):
        if block.kind == "python":
            name = f"the block at line {block.line}"
            linecache.cache[name] = len(block.text), None, block.text.splitlines(True), name  # as for a notebook's cell
            exec(compile(block.text, name, "exec"), scope)
            return printed.getvalue()
        for line in block.text.replace("\\\n", "").splitlines():
            if not (bare := shlex.join(shlex.split(line, comments=True))):
                continue
            if not NOT_RUN.match(bare):
                assert command(line) == block.status, f"{line}\n{printed.getvalue()}"
            elif bare.startswith("fairgame"):
                parse(shlex.split(bare)[1:])
    return printed.getvalue()


def workflow_commands(text):
    steps = [step for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]
    return "\n".join(step["run"] for step in steps if "uses" not in step)


def quotes(quoted, printed):
    """Say whether these are whole words of what was printed, in order. The length of a ruled line is free."""

    def plain(text):
        return " ".join(re.sub("─+", "─", text).split())

    parts = [rf"(?<!\S){re.escape(plain(part))}(?!\S)" for part in quoted.split("...") if part.strip()]
    return bool(parts) and re.search(".*?".join(parts), plain(printed)) is not None


def follow(page):
    """Do all that a page shows, in the working folder."""
    found, scope, printed = blocks(page), {"__name__": "manual"}, ""
    for index, block in enumerate(found):
        later = found[index + 1 :]
        if block.file:
            write(block)
            users = [one for one in found if one.kind != "text" and one.file != block.file]
            if block.file.startswith(".github/workflows/"):
                run(replace(block, kind="sh", text=workflow_commands(block.text)), scope, "")
            else:
                assert any(Path(block.file).name in one.text for one in users), f"nothing uses {block.file}"
        elif block.kind == "text":
            assert quotes(block.text, printed), f"line {block.line} quotes:\n{block.text}\nPrinted:\n{printed}"
        else:
            quoted = later[0].text if later and later[0].kind == "text" else ""
            printed = run(block, scope, "".join(re.findall(r"^> (.*\n)", quoted, re.MULTILINE)))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=pytest.mark.slow if page.name in SLOW_PAGES else ()) for page in PAGES],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_a_page(page):
    follow(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```console\n$ fairgame list\n```", "unknown kind"),
        ("```\nfairgame list\n```", "unknown kind"),
        ("```toml\ngame = 'pig'\n```", "unknown kind"),
        ("```sh\nfairgame list\n", "not closed"),
        ("```sh\nfairgame list no_such_game\n```", "no_such_game"),
        ("<!-- exit status 1 -->\n```sh\necho\n```", "echo"),
        ("```python\nprint(12.5)\n```\n```text\n2.5\n```", "quotes"),
        ("```python\nprint('a b')\n```\n```text\nb ... a\n```", "quotes"),
        ('```python title="idle.py"\nx = 1\n```', "nothing uses"),
    ],
)
def test_a_wrong_page_fails(page, complaint):
    with pytest.raises(AssertionError, match=complaint):
        follow(page)


def test_the_readme_shows_the_scorecard_of_its_own_game():
    readme = PAGES[0].read_text(encoding="utf-8")
    write(next(block for block in blocks(readme) if block.file == "race.py"))
    shown = " ".join(row["text"] for row in fg.report("race.py", effort=0.1).scorecard)
    assert f"![{shown}](docs/scorecard.png)" in readme, "Take a new picture of the page, and describe it."


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == ["index.md"]


def test_every_command_and_option_is_described():
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert [name for name in declared_commands() if f"`fairgame {name}" not in page] == []
    assert [
        one.flag for each in declared_commands().values() for one in each.options if f"`{one.flag}" not in page
    ] == []
