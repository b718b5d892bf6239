"""Runs one stage of an answer of `report --watch`, in a process of its own."""

import json
import sys
from pathlib import Path
from typing import Any

from fairgame.cli.main import guarded
from fairgame.documents.renderers.terminal import laid_out
from fairgame.questions.report.command import report
from fairgame.questions.report.quick_look import quick_answer


def answer(request: dict[str, Any]) -> int:
    if request["stage"] == "quick":
        document = quick_answer(request["game"], request["options"], Path(request["notes"]))
    else:
        document = report(request["game"], open=request["opens"], **request["options"]).document()
    print(f"\n{laid_out(document, sys.stdout)}", end="", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(guarded(lambda: answer(json.loads(sys.argv[1]))))
