"""`explore`: a slider or a menu for each rule, with charts of the seats and the length that follow them."""

import html
from enum import IntEnum
from typing import Any, Unpack

from fairgame.authoring.rules import Rule, rule_values
from fairgame.documents.document import Block, Document, Paragraph, Scorecard, Section
from fairgame.documents.metric_tables import match_description
from fairgame.documents.renderers.pages import fragment
from fairgame.errors import FairgameError, InputError
from fairgame.questions.good_play.scorecard import verdict_rows
from fairgame.questions.good_play.verdicts import Verdicts
from fairgame.questions.options import GAME, MATCH, RUN, AnyGame, Command, SharedOptions, with_shared_options
from fairgame.questions.subject import Subject, read_subject

OPTIONS = Command(answers="", operand=GAME, options=(*MATCH, *RUN), examples=())
MAX_ITEMS = 8  # of a tuple whose items each get a slider
CHARTED = ("seats", "results", "scores", "length")


@with_shared_options(OPTIONS)
def explore(game: AnyGame, **options: Unpack[SharedOptions]) -> Any:
    """Return a widget for a notebook. Its `controls` are by rule, and its `answer` is the HTML under them."""
    try:
        import ipywidgets
    except ImportError:
        raise InputError("explore needs ipywidgets. Install it with: pip install ipywidgets") from None
    subject = read_subject(game, options)
    starts: dict[str, tuple[Rule, Any]] = {}
    for name, value in rule_values(subject.match.rules).items():
        rule = subject.match.rules.__rules__[name]
        if isinstance(value, tuple) and len(value) <= MAX_ITEMS:
            starts |= {f"{name}[{place}]": (rule, item) for place, item in enumerate(value)}
        elif isinstance(value, int | float) and (rule.min is None or rule.min != rule.max):
            starts[name] = rule, value
    controls = {key: _control(ipywidgets, key, *start) for key, start in starts.items()}
    answer = ipywidgets.HTML()

    def update(_change: object = None) -> None:
        changes = {key: control.value for key, control in controls.items() if control.value != starts[key][1]}
        answer.layout.opacity = "0.4"
        answer.value = _answer(subject, changes)
        answer.layout.opacity = "1"

    for control in controls.values():
        control.observe(update, names="value")
    update()
    box = ipywidgets.VBox([ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"}), answer])
    box.controls, box.answer = controls, answer
    return box


def _control(widgets: Any, key: str, rule: Rule, value: Any) -> Any:
    """Return a menu or a slider. Where a rule has no bound, the slider goes from 0 to twice its value."""
    shared = {"value": value, "description": key, "tooltip": rule.doc, "style": {"description_width": "9em"}}
    if isinstance(value, bool | IntEnum):
        options = [(one.name.lower(), one) for one in type(value)] if isinstance(value, IntEnum) else [False, True]
        return widgets.Dropdown(options=options, **shared)
    low = min(2 * value, 0) if rule.min is None else rule.min
    high = max(2 * abs(value), low + 4 if isinstance(value, int) else low + 1, value) if rule.max is None else rule.max
    if isinstance(value, int):
        low = max(low, 1) if key == "players" else low
        return widgets.IntSlider(min=int(low), max=int(high), continuous_update=False, **shared)
    return widgets.FloatSlider(min=low, max=high, step=(high - low) / 100, continuous_update=False, **shared)


def _answer(subject: Subject, changes: dict[str, Any]) -> str:
    """Return the HTML for some values of the rules, or the message with which the rules refuse them."""
    try:
        match = subject.match.replace(changes=changes)
        evidence = subject.evaluator.evaluate(match, (), subject.command_allowances("report")["quick"])
    except FairgameError as error:
        return f"<pre>{html.escape(str(error))}</pre>"
    rows = verdict_rows(Verdicts.of(evidence, subject.settings.fair_within))
    blocks: list[Block] = [Scorecard([row.line for row in rows]), Paragraph(match_description(match), "quiet")]
    blocks += [row.chart for row in rows if row.chart and row.topic in CHARTED]
    return fragment(Document("", [Section("", blocks)]))
