"""`assert_balanced`: runs `check` as an assertion in a designer's own tests."""

from typing import Any

from fairgame.questions.check.command import CheckResult, check
from fairgame.questions.options import AnyPath


def assert_balanced(study: AnyPath, *more: AnyPath, allow_undecided: bool = False, **options: Any) -> CheckResult:
    """Fail a test, with what `check` would print, unless the studies pass. It takes the options of `check`."""
    __tracebackhide__ = True  # pytest then shows the designer's line
    result = check(study, *more, **options)
    if result.verdict == "fail" or (result.verdict == "undecided" and not allow_undecided):
        raise AssertionError(str(result))
    return result
