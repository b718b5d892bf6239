"""Reads what a question is asked about: a game or a study, and the options that are laid over it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairgame.api import options
from fairgame.api.options import AnyGame
from fairgame.authoring import values
from fairgame.authoring.command_text import quoted
from fairgame.authoring.game import Game
from fairgame.authoring.parts import snake_case
from fairgame.errors import InputError, RuleFileError
from fairgame.files.atomic import path_of
from fairgame.players.match import Match
from fairgame.questions.gathering.inquiries import Settings
from fairgame.questions.studies.claims import Asked, asked_by
from fairgame.questions.studies.files import Study, is_study, read_study
from fairgame.stats.changes import POINT

MOST_EFFORT = 10_000


@dataclass(frozen=True)
class Subject:
    """A match to ask about. `name` is fit for a file, and `words` are what a command needs to ask the same again."""

    name: str
    match: Match
    settings: Settings
    words: tuple[str, ...]
    study: Study | None = None
    asked: tuple[Asked, ...] = ()

    def command(self, name: str) -> str:
        if self.study is None:
            return self.match.command_of(name, self.words[1:])
        return " ".join(map(quoted, ["fairgame", name, *self.words]))


def read_subject(given: AnyGame, **typed: Any) -> Subject:
    """Return a game or a study under some options, which come after the study's own."""
    typed = {key: value for key, value in typed.items() if value is not None}
    variants, changes = options.read_names(typed.get("variant")), options.read_changes(typed.get("rules"))
    play, rotate = options.read_plays(typed.get("play")), values.read(bool, typed.get("rotate", False), "rotate")
    chosen = _settings(typed)
    words = [
        *(word for name in variants for word in ("--variant", name)),
        *(word for key, one in changes for word in ("--set", f"{key}={values.typed(one)}")),
        *(word for text in play or () for word in ("--play", text)),
        *["--rotate"] * rotate,
        *(word for key, one in chosen.items() if key != "threads" for word in (_flag(key), str(one))),
    ]
    if isinstance(given, Game) or not is_study(given):
        match = options.read_match(given, variants, typed.get("rules"), play, rotate)
        name = match.game.path.stem if match.game.path else snake_case(match.game.name) or "game"
        return Subject(name, match, Settings(**chosen), (match.game.typed_as, *words))
    path = path_of(given)
    study = read_study(path)
    with _naming(path.name):
        if study.game is None:
            raise InputError("It names a log of plays, and this needs a game. Try `fairgame playtests` on it.")
        settings = Settings(**_settings(study.model_dump()) | chosen)
        own = options.read_match(study.game, study.variant, study.rules, study.play, study.rotate)
    for variant in variants[:-1]:
        own = own.replace(variant)
    match = own.replace(variants[-1] if variants else None, changes, play, rotate or None)
    asked = tuple(asked_by(study, match, path.name))
    return Subject(path.stem, match, settings, (Path(given).as_posix(), *words), study, asked)


def read_tolerance(given: object, study: Study | None) -> float:
    """Return how far a common share may move: as the option says, or else the study, or else the usual point."""
    given = study.tolerance if given is None and study else given
    point = POINT if given is None else values.read_number(given, "The tolerance")
    if not 0 <= point < 1:
        raise InputError(f'The tolerance is a share from 0 to under 1, like 0.02 or "2%" for 2 points, not {given}.')
    return point


def _settings(given: Mapping[str, Any]) -> dict[str, Any]:
    readers = {
        "n": options.read_games,
        "seed": options.read_seed,
        "threads": options.read_threads,
        "effort": _effort,
        "fair_within": read_fair_within,
    }
    return {key: read(given[key]) for key, read in readers.items() if given.get(key) is not None}


def _effort(given: object) -> float:
    effort = values.read_number(given, "The effort")
    if not 0 < effort <= MOST_EFFORT:
        raise InputError(
            f"The effort multiplies the usual work. It must be above 0 and at most {MOST_EFFORT:,}, not {given}."
        )
    return effort


def read_fair_within(given: object) -> float:
    within = values.read_number(given, "fair_within")
    if not 0 <= within < 1:
        raise InputError(
            f'fair_within is a part of the fair share, from 0 to under 1, like 0.05 or "5%". It cannot be {given}.'
        )
    return within


def _flag(key: str) -> str:
    return "-n" if key == "n" else f"--{key.replace('_', '-')}"


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except RuleFileError:
        raise
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
