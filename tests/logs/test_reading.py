"""Each sample log gives the figures that were counted from it, however it is saved."""

import csv
import io
import json
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd
import pytest

import fairgame as fg
from fairgame.cli.main import main

SAMPLES = Path(__file__).parent / "samples"
SHEETS = ["winning_seat.csv", "names_and_winner.csv", "row_per_player.csv", "merged_cells.csv", "scores_by_seat.tsv"]
WINS, SCORES = [4, 8, 7.5, 4.5], [41.9583, 44.4167, 40.8750, 43.5833]
FACTIONS = {"miners": 9, "monks": 6.5, "nomads": 6.5, "sailors": 2}


def holds_the_24_games(result, name):
    value = result.metrics["value"]
    assert (result.n, result.verdict) == (24, "undecided")
    assert [value[f"win.seat{seat}"] * 24 for seat in range(1, 5)] == pytest.approx(WINS)
    if name.startswith(("row_per", "scores", "bgstats")):
        assert [value[f"score.seat{seat}"] for seat in range(1, 5)] == pytest.approx(SCORES, abs=1e-4)
    if role := {"row_per_player.csv": "faction", "bgstats.json": "role"}.get(name):
        assert {label: value[f"win.{role}[{label}]"] * 24 for label in FACTIONS} == pytest.approx(FACTIONS)
    if name == "winning_seat.csv":
        assert value["turns"] == pytest.approx(45.3333, abs=1e-4)


def rows_of(name):
    lines = (SAMPLES / name).read_text(encoding="utf-8").splitlines()
    return list(csv.reader(lines, delimiter="\t" if name.endswith("tsv") else ","))


def text(rows, delimiter=","):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(rows)
    return out.getvalue()


def workbook(*sheets):
    """Return the least that makes an xlsx file."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    names = "".join(f'<sheet name="S{i}" sheetId="{i + 1}" r:id="r{i}"/>' for i in range(len(sheets)))
    links = "".join(
        f'<Relationship Id="r{i}" Type="{office}/worksheet" Target="worksheets/{i}.xml"/>' for i in range(len(sheets))
    )

    def cell(value):
        number = value.replace(".", "").isdigit()
        return f"<c><v>{value}</v></c>" if number else f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'

    with zipfile.ZipFile(out := io.BytesIO(), "w") as book:
        top = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{office}"><sheets>{names}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for i, rows in enumerate(sheets):
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/{i}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")
    return out.getvalue()


SAVINGS = {
    "plain": lambda rows: text(rows).encode(),
    "semicolons": lambda rows: text([[cell.replace(".0", ",0") for cell in row] for row in rows], ";").encode("cp1252"),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "utf16": lambda rows: text(rows, "\t").encode("utf-16"),
    "title": lambda rows: text([["Playtests, spring"], ["Game", "Harbour"], [], *rows]).encode(),
    "blanks": lambda rows: text([one for row in rows for one in (row, [], [""] * len(row))]).encode(),
    "upper": lambda rows: text(rows).upper().encode(),
    "lower": lambda rows: text(rows).lower().encode(),
    "header_again": lambda rows: text([*rows[:9], rows[0], *rows[9:], ["Total", "9"]]).encode(),
    "xlsx": lambda rows: workbook([["Notes"], ["Bring dice"]], [["Playtests"], *rows]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_however_saved(tmp_path, name, saving):
    (tmp_path / "log.txt").write_bytes(SAVINGS[saving](rows_of(name)))
    holds_the_24_games(fg.playtests(tmp_path / "log.txt"), name)


@pytest.mark.parametrize("name", SHEETS)
def test_a_data_frame_and_parquet(tmp_path, name):
    frame = pd.read_csv(SAMPLES / name, sep="\t" if name.endswith("tsv") else ",")
    frame.to_parquet(tmp_path / "log.parquet")
    holds_the_24_games(fg.playtests(frame), name)
    holds_the_24_games(fg.playtests(tmp_path / "log.parquet"), name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bg_stats(tmp_path, encoding):
    (tmp_path / "log").write_text((SAMPLES / "bgstats.json").read_text(encoding="utf-8"), encoding=encoding)
    holds_the_24_games(result := fg.playtests(tmp_path / "log"), "bgstats.json")
    assert [one["rows"] for one in result.to_dict()["set_aside"]] == [[25], [26]]
    assert fg.playtests(tmp_path / "log", title="filler").n == 1


def changed_export(tmp_path, change):
    export = json.loads((SAMPLES / "bgstats.json").read_text(encoding="utf-8"))
    for play in export["plays"]:
        for one in play["playerScores"]:
            change(export["games"][0], play, one)
    (tmp_path / "log.json").write_text(json.dumps(export))
    return fg.playtests(tmp_path / "log.json")


def test_the_start_player_alone_gives_only_seat_1(tmp_path):
    metrics = changed_export(tmp_path, lambda game, play, one: one.pop("startPosition", None)).to_dict()["metrics"]
    assert metrics["win.seat1"]["value"] == pytest.approx(4 / 24)
    assert metrics["win.seat2"]["value"] is None and metrics["seat_gap"]["value"] is None


def test_the_lowest_score_wins_if_the_export_says_so(tmp_path):
    def change(game, play, one):
        game["highestWins"] = False
        one.update(winner=False, rank=0, score=one.get("startPosition"))

    assert changed_export(tmp_path, change).metrics["value"]["win.seat1"] == 1


def test_a_cooperative_title_gets_no_verdict_on_seats(tmp_path):
    def change(game, play, one):
        game["cooperative"], one["winner"] = True, play["playDate"] < "2026-03-07"

    result = changed_export(tmp_path, change)
    assert result.verdict == "cooperative" and result.metrics["value"]["loss"] == 18 / 24


def test_other_numbers_of_players_are_not_pooled():
    assert fg.playtests(SAMPLES / "scores_by_seat.tsv").to_dict()["set_aside"][0]["rows"] == list(range(12, 18))
    two = fg.playtests(SAMPLES / "scores_by_seat.tsv", players=2)
    assert (two.n, two.metrics["value"]["win.seat1"]) == (6, 0.5)


def test_an_ambiguous_column_is_named_with_its_options(capsys):
    path = str(SAMPLES / "ambiguous.csv")
    assert main(["playtests", path]) == 2
    assert "--column seat=Position or --column rank=Position" in capsys.readouterr().err
    assert main(["playtests", path, "--column", "seat=Position"]) == 2
    assert "no column says who won" in capsys.readouterr().err
    assert main(["playtests", path, "--column", "rank=position", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["metrics"]["win.name[red]"]["value"] == 0.5 and "win.seat1" not in printed["metrics"]


def test_a_study_names_a_log_and_how_to_read_it(tmp_path):
    study = tmp_path / "table.toml"
    study.write_text(f"log = '{SAMPLES / 'ambiguous.csv'}'\ncolumns = {{ rank = 'Position', seat = 'rows' }}")
    assert fg.playtests(study).metrics["value"]["win.seat1"] == 1
    for _ in range(2):  # the second replaces the first
        assert fg.report(study, out=tmp_path / "out").n == 4
    assert "How the log was read" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
