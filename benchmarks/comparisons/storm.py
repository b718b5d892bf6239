"""A best reply in Pig, and a race for four: our time to explore and solve each, over Storm's."""

import statistics
import tempfile
from pathlib import Path

import fairgame as fg
from benchmarks.measuring import ROUNDS, Disagreement, Ratio, peer, run_command, wall_seconds

RACE = Path(__file__).parents[1] / "race.py"
FACES = range(2, 7)


def _roll(seat: int, banked: str) -> str:
    gains = (
        f"1/6 : (risk'={banked}+risk+{face}>=100 ? 0 : risk+{face}) & (won'={banked}+risk+{face}>=100 ? {seat + 1} : 0)"
        for face in FACES
    )
    return " + ".join([f"1/6 : (risk'=0) & (seat'={1 - seat})", *gains])


MODEL = f"""mdp
module pig
    mine : [0..99]; theirs : [0..99]; risk : [0..99]; seat : [0..1]; won : [0..2];
    [roll] won=0 & seat=0 -> {_roll(0, "mine")};
    [hold] won=0 & seat=0 -> (mine'=mine+risk) & (risk'=0) & (seat'=1);
    [] won=0 & seat=1 & risk<20 -> {_roll(1, "theirs")};
    [] won=0 & seat=1 & risk>=20 -> (theirs'=theirs+risk) & (risk'=0) & (seat'=0);
    [] won>0 -> true;
endmodule
"""


def _race_model(goal: int) -> str:
    """Return `race.py` in the language of PRISM."""
    lines = ["dtmc", "module race", "seat : [0..3]; won : [0..2];"]
    lines += [f"at{seat} : [0..{goal - 1}];" for seat in range(4)]
    for seat in range(4):
        outcomes = []
        for face in range(1, 7):
            square = f"(at{seat}+{face})"
            landing = f"({square}>={goal} ? 0 : mod({square},7)=0 ? {square}-6 : {square})"
            won = f"({square}>={goal} ? {1 if seat == 0 else 2} : 0)"
            outcomes.append(f"1/6 : (at{seat}'={landing}) & (won'={won}) & (seat'={(seat + 1) % 4})")
        lines.append(f"[] won=0 & seat={seat} -> {' + '.join(outcomes)};")
    return "\n".join([*lines, "[] won>0 -> true;", "endmodule"])


def measure(scale: float) -> dict[str, Ratio]:
    goal = round(52 * scale**0.25)  # 52 squares make 15 million states
    race = "solve", RACE, "--set", f"goal={goal}", "--states", "20M"
    pig = {"play": ["best", "hold_at(points=20)"]}
    run_command("solve", RACE)  # compiles
    whole = run_command(*race)
    details = f"{whole.megabytes:.0f} MB and {whole.seconds:.0f} s for all metrics of {whole.answer['states']:,} states"
    return {
        "the best reply in Pig": _ratio("pig", pig, MODEL, "Pmax=? [F won=1]", ROUNDS, 1 / 5),
        "the race": _ratio(RACE, {"rules": {"goal": goal}}, _race_model(goal), "P=? [F won=1]", 1, 1 / 3),
        "its memory, over 3 GB": Ratio(whole.megabytes / 3072, details, most=1),
    }


def _ratio(game: object, options: dict[str, object], model: str, question: str, rounds: int, most: float) -> Ratio:
    stormpy, values = peer("stormpy"), {}

    def ours() -> None:
        solved = fg.solve(game, metric="win.seat1", states="20M", **options)
        values["ours"] = solved.to_dict()["metrics"]["win.seat1"]["value"]

    def theirs() -> None:
        program = stormpy.parse_prism_program(str(file))
        asked = stormpy.parse_properties(question, program)
        built = stormpy.build_model(program, asked)
        values["theirs"] = stormpy.model_checking(built, asked[0]).get_value(built.initial_states[0])

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "model.nm").write_text(model)
        if rounds > 1:
            ours()
        times = [(wall_seconds(ours), wall_seconds(theirs)) for _ in range(rounds)]
    quick, slow = map(statistics.median, zip(*times, strict=True))
    if abs(values["ours"] - values["theirs"]) > 1e-5:  # Storm stops at a precision of 1e-6
        raise Disagreement(f"seat 1 wins {values['ours']:.8f} against {values['theirs']:.8f}")
    details = f"{quick:.2f} s against {slow:.2f} s; seat 1 wins {values['ours']:.7f} and {values['theirs']:.7f}"
    return Ratio(quick / slow, details, most=most)
