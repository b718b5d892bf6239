"""The data of the ladder of skill and of drama, as JSON holds it."""

from typing import Any

from fairgame.questions.luck.drama import Drama
from fairgame.questions.luck.skill import Rung, Skill
from fairgame.reporting.sections import drama as drama_words
from fairgame.reporting.sections import skill as skill_words


def skill_record(skill: Skill) -> dict[str, Any]:
    top = skill.top
    return {
        "verdict": skill.verdict,
        "judged_on": "score" if skill.by_score else "win",
        "strongest": top.play if top else None,
        "skill": top.against.skill if top and top.against else None,
        "tolerance": skill.tolerance,
        "ladder": [_rung(one) for one in skill.rungs],
        "findings": [
            {"code": one.code, "text": skill_words.summary(skill), "proved": one.proved} for one in skill.findings
        ],
        "left_out": skill_words.left_out(skill),
    }


def drama_record(drama: Drama) -> dict[str, Any]:
    courses = drama.courses
    return {
        "play": [str(player) for player in drama.match.players],
        "n": courses.played if courses else 0,
        "finished": len(courses.turns) if courses else 0,
        "playouts": courses.playouts if courses else None,
        "least_lead": drama.swings.lead if drama.swings else None,
        "metrics": drama.metrics,
        "findings": [
            {"code": one.code, "text": drama_words.runaway(drama), "proved": one.proved} for one in drama.findings
        ],
        "left_out": drama_words.left_out(drama),
    }


def _rung(rung: Rung) -> dict[str, Any]:
    endings = [one for one in rung.table.usual if not one.spread and "event." not in one.key] if rung.table else []
    return {
        "play": rung.play,
        **{name: getattr(rung.against, name, None) for name in ("result", "gain", "skill", "games")},
        "seats": rung.seats.verdict if rung.seats else None,
        "metrics": {one.key: rung.table.reading(one).estimate for one in endings} if rung.table else None,
        "problem": rung.problem or None,
    }
