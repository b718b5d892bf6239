"""A report on a game whose numbers are mostly guesses says so first."""

import pytest

import fairgame as fg
import kit
from fairgame.questions.overview.section import caveats


def guessed(assumed, stated):
    rules = [f"guess{n}: int = fg.rule(1, assumed='Never said')" for n in range(assumed)]
    rules += [f"fact{n}: int = fg.rule(1)" for n in range(stated)]
    return kit.small("table.win(0)", rules="\n".join(rules))


@pytest.mark.parametrize(
    ("assumed", "stated", "opening"),
    [
        (3, 0, "Every number that can be set in these rules is assumed"),
        (4, 1, "Nearly every number that can be set in these rules is assumed (4 rules of 5)"),
        (3, 1, None),
        (2, 0, None),
        (0, 0, None),
    ],
)
def test_the_warning_needs_several_guesses_and_few_facts(assumed, stated, opening):
    said = [block.text.split(". ")[0] for block in caveats(kit.match(guessed(assumed, stated)))]
    assert said == ([opening] if opening else [])


def test_the_warning_comes_before_the_worst_finding(tmp_path):
    report = fg.report(guessed(3, 0), out=tmp_path, summary=True, n=200, effort=0.1)
    summary = next(path for path in report.paths if path.suffix == ".md").read_text("utf-8")
    assert summary.split("## The verdict\n\n")[1].startswith("Every number that can be set in these rules is assumed.")
    for text in (summary, str(report), (tmp_path / "index.html").read_text("utf-8")):
        assert text.index("Every number") < text.index("can never win")
