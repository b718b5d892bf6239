"""The best reply to holding at 20 in Pig on one core: our time to explore and solve it, over Storm's."""

import statistics
import tempfile
from pathlib import Path

import fairgame as fg
from benchmarks.measuring import ROUNDS, Disagreement, Ratio, one_core, peer, seconds_of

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


def measure(_scale: float) -> Ratio:
    stormpy, values = peer("stormpy"), {}

    def ours() -> None:
        solved = fg.solve("pig", play=["best", "hold_at(points=20)"], metric="win.seat1")
        values["ours"] = solved.to_dict()["metrics"]["win.seat1"]["value"]

    def theirs() -> None:
        program = stormpy.parse_prism_program(str(file))
        asked = stormpy.parse_properties("Pmax=? [F won=1]", program)
        model = stormpy.build_model(program, asked)
        values["theirs"] = stormpy.model_checking(model, asked[0]).get_value(model.initial_states[0])

    with tempfile.TemporaryDirectory() as folder, one_core():
        (file := Path(folder) / "pig.nm").write_text(MODEL)
        ours()
        quick, slow = map(
            statistics.median, zip(*((seconds_of(ours), seconds_of(theirs)) for _ in range(ROUNDS)), strict=True)
        )
    if abs(values["ours"] - values["theirs"]) > 1e-5:  # Storm stops at a precision of 1e-6
        raise Disagreement(f"seat 1 wins {values['ours']:.8f} against {values['theirs']:.8f}")
    details = f"{quick:.2f} s against {slow:.2f} s; seat 1 wins {values['ours']:.7f} and {values['theirs']:.7f}"
    return Ratio(quick / slow, details, most=1 / 3)
