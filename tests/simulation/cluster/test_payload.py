import pickle
from dataclasses import replace

import pytest

import fairgame as fg
from fairgame.simulation.cluster.payload import pack_match, unpack_match
from fairgame.simulation.runner import Runner
from kit import match, small

SIDES = "from pathlib import Path\nSIDES = int(Path(__file__).with_name('sides.txt').read_text())"


@pytest.fixture
def rule_file():
    path = small("table.end((table.roll(SIDES), table.roll(SIDES)))", parts=SIDES)
    path.with_name("sides.txt").write_text("20")
    return path


def test_a_payload_plays_the_same_games_without_the_original_files(rule_file):
    original = match(rule_file, rotate=True, interpret=True)
    sent = pickle.dumps(pack_match(original))
    rule_file.with_name("sides.txt").unlink()
    rule_file.unlink()
    assert (Runner(unpack_match(pickle.loads(sent)), 7).rows(0, 20) == Runner(original, 7).rows(0, 20)).all()


def test_a_payload_that_plays_differently_is_refused(rule_file):
    payload = pack_match(match(rule_file, interpret=True))
    files = tuple((name, b"6" if name.endswith("sides.txt") else data) for name, data in payload.files)
    with pytest.raises(fg.InputError, match="plays Small differently"):
        unpack_match(replace(payload, files=files))
