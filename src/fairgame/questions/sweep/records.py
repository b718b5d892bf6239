"""Converts parameter values and readings to the JSON and the index labels that `sweep` and `tune` share."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.questions.sweep.parameters import Parameter
from fairgame.questions.sweep.readings import Measurement, Problem
from fairgame.stats.intervals import Estimate


def estimates_by_key(measures: Mapping[str, Measurement]) -> dict[str, Estimate]:
    return {key: one.reading.estimate for key, one in measures.items()}


def over_record(parameters: Sequence[Parameter]) -> dict[str, list[Any]]:
    return {parameter.key: [values.to_json(value) for value in parameter.values] for parameter in parameters}


def values_record(chosen: Mapping[str, Any]) -> dict[str, Any]:
    return {key: values.to_json(value) for key, value in chosen.items()}


def index_label(value: object) -> object:
    """Return a parameter's value as a label for a DataFrame's index, where a tuple would become several levels."""
    return values.to_text(value) if isinstance(value, tuple) else values.to_json(value)


def problem_record(problem: Problem | None) -> dict[str, str] | None:
    return {"kind": problem.kind, "text": str(problem.error)} if problem else None
