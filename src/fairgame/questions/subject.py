"""`Subject`: the game or study that a question is asked about, with the shared options applied."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.command_text import shell_quote
from fairgame.authoring.game import Game
from fairgame.authoring.label_keys import snake_case
from fairgame.concurrency import cached_property, max_threads
from fairgame.errors import InputError, RuleFileError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.settings import DEFAULT_FAIR_WITHIN, Settings
from fairgame.evaluation.statements import ExpandedStatement, expand_statements
from fairgame.evaluation.study import Study, is_study, parse_study
from fairgame.files.atomic import expand_path
from fairgame.players.match import Match
from fairgame.questions import registry
from fairgame.questions.option_values import (
    read_changes,
    read_games,
    read_match,
    read_names,
    read_plays,
    read_seed,
    read_threads,
)
from fairgame.questions.options import AnyGame, SharedOptions
from fairgame.simulation.cluster.dask_client import on_cluster
from fairgame.simulation.self_check import verify
from fairgame.stats.equivalence import DEFAULT_TOLERANCE

MAX_EFFORT = 10_000


@dataclass(frozen=True)
class Subject:
    """A match to ask about, and the settings to ask with. If it came from a `study`, `path` is that file."""

    match: Match
    settings: Settings
    options: SharedOptions = field(default_factory=SharedOptions)  # as they were given
    words: tuple[str, ...] = ()  # the game or study and those options, as command-line arguments
    study: Study | None = None
    path: Path | None = None

    def __post_init__(self) -> None:
        max_threads.set(self.settings.threads)  # a match trains its players on first use, wherever that is

    @property
    def name(self) -> str:
        """A name for output files: the stem of the study or rule file, or else the game's name."""
        path = self.path or self.match.game.path
        return path.stem if path else snake_case(self.match.game.name) or "game"

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.settings)

    @cached_property
    def statements(self) -> tuple[ExpandedStatement, ...]:
        """The study's targets and claims."""
        return tuple(expand_statements(self.study, self.match, self.path.name)) if self.study and self.path else ()

    def check_statements(self) -> None:
        """Raise `InputError` for a misspelled name in a target or a claim, before any game is played."""
        _ = self.statements

    @property
    def names_play(self) -> bool:
        """Whether the options or the study say who plays."""
        return bool(self.match.play)

    @property
    def forbidden(self) -> tuple[str, ...]:
        """The codes of the findings that the study forbids."""
        return self.study.forbid if self.study else ()

    @property
    def tolerance(self) -> float:
        return read_tolerance(self.options.get("tolerance"), self.study)

    @property
    def metric_keys(self) -> list[str]:
        return read_names(self.options.get("metric"))

    def require_choices(self) -> None:
        """Raise `InputError` if the game has no choices, then verify the match so that faulty rules fail early."""
        if not self.match.has_choices:
            raise InputError(
                f"{self.match.game.name} has no choices to make under these rules, so it has no strategy."
                " Try `fairgame report`."
            )
        verify(self.match)

    def on_cluster(self) -> AbstractContextManager[None]:
        """Return a context in which games are played on the cluster that was asked for, if any."""
        return on_cluster(self.options.get("cluster"), self.settings.threads)

    def command_allowances(self, name: str) -> Allowances:
        """Return the allowances of a question's command, at this effort."""
        return self._at_effort(registry.question(name).command)

    def section_allowances(self, name: str) -> Allowances:
        """Return the allowances of a question's section of a report, at this effort."""
        return self._at_effort(registry.question(name).section)

    def command(self, name: str) -> str:
        """Return the command line that asks a question about the same subject."""
        if self.path is None:
            return self.match.command_of(name, self.words[1:])
        return " ".join(map(shell_quote, ["fairgame", name, *self.words]))

    def _at_effort(self, allowances: Allowances | None) -> Allowances:
        return {purpose: one.at_effort(self.settings.effort) for purpose, one in (allowances or {}).items()}


def read_subject(given: AnyGame, options: SharedOptions) -> Subject:
    """Load a game or a study and apply the shared options, which override the study's own."""
    variants = read_names(options.get("variant"))
    changes = read_changes(options.get("rules"))
    play = read_plays(options.get("play"))
    rotate = values.read(bool, options.get("rotate") or False, "rotate")
    overrides = _read_settings(options)
    words = [
        *(word for name in variants for word in ("--variant", name)),
        *(word for key, one in changes for word in ("--set", f"{key}={values.to_text(one)}")),
        *(word for text in play or () for word in ("--play", text)),
        *(["--rotate"] if rotate else []),
        *(word for key, one in overrides.items() if key != "threads" for word in (_flag(key), str(one))),
    ]
    if isinstance(given, Game) or not is_study(given):
        match = read_match(given, variants, options.get("rules"), play, rotate)
        settings = Settings(**overrides, fixed_games="n" in overrides)
        return Subject(match.retrained(settings.effort), settings, options=options, words=(match.game.typed_as, *words))
    path = expand_path(given)
    study = read_study(path)
    with _prefix_errors(path.name):
        if study.game is None:
            raise InputError("It names a log of plays, and this needs a game. Try `fairgame playtests` on it.")
        settings = Settings(**_read_settings(study.model_dump()) | overrides, fixed_games="n" in overrides)
        match = read_match(study.game, study.variant, study.rules, study.play, study.rotate)
    for variant in variants[:-1]:
        match = match.replace(variant)
    match = match.replace(variants[-1] if variants else None, changes, play, rotate or None).retrained(settings.effort)
    return Subject(match, settings, options=options, words=(Path(given).as_posix(), *words), study=study, path=path)


def read_study(path: Path) -> Study:
    """Return the study in a file."""
    return parse_study(path, registry.finding_codes())


def read_tolerance(given: object, study: Study | None) -> float:
    """Return how far a common share may move: the option if given, or else the study's value, or the default."""
    given = study.tolerance if given is None and study else given
    point = DEFAULT_TOLERANCE if given is None else values.read_number(given, "The tolerance")
    if not 0 <= point < 1:
        raise InputError(f'The tolerance is a share from 0 to under 1, like 0.02 or "2%" for 2 points, not {given}.')
    return point


def _read_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Parse the fields of `Settings` that are given and are not None."""
    readers: dict[str, Callable[[Any], object]] = {
        "n": read_games,
        "seed": read_seed,
        "threads": read_threads,
        "effort": _read_effort,
        "fair_within": read_fair_within,
    }
    return {key: read(given[key]) for key, read in readers.items() if given.get(key) is not None}


def _read_effort(given: object) -> float:
    effort = values.read_number(given, "The effort")
    if not 0 < effort <= MAX_EFFORT:
        raise InputError(
            f"The effort multiplies the usual work. It must be above 0 and at most {MAX_EFFORT:,}, not {given}."
        )
    return effort


def read_fair_within(given: object) -> float:
    """Return how far a seat may be from its fair share, relative to that share."""
    if given is None:
        return DEFAULT_FAIR_WITHIN
    within = values.read_number(given, "fair_within")
    if not 0 <= within < 1:
        raise InputError(
            f'fair_within is a part of the fair share, from 0 to under 1, like 0.05 or "5%". It cannot be {given}.'
        )
    return within


def _flag(key: str) -> str:
    return "-n" if key == "n" else f"--{key.replace('_', '-')}"


@contextmanager
def _prefix_errors(file: str) -> Iterator[None]:
    """Put a file's name before the message of any `InputError`, except one that comes from a rule file."""
    try:
        yield
    except RuleFileError:
        raise
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
