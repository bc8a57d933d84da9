"""Draws the pictures of docs/methods.md. The bits and their similarities are computed, not made up."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from embeddings import binary
from embeddings.randomness import Stream
from kg.drawing import COLOURS

IMAGES = Path(__file__).with_name("images")


def algebra():
    treats, inhibits, causes, pain, enzyme, ulcer, gout = binary.random_vectors(0, Stream.CONTEXT, range(7), range(16))
    terms = np.array([treats ^ pain, inhibits ^ enzyme, causes ^ ulcer])
    aspirin = binary.superpose(terms)
    cue = aspirin ^ treats
    strips = [
        ("P(TREATS) * C(pain)", terms[0], "bind: XOR"),
        ("P(INHIBITS) * C(COX-1)", terms[1], ""),
        ("P(CAUSES) * C(ulcer)", terms[2], ""),
        ("S(aspirin)", aspirin, "superpose: the majority of those three"),
        None,
        ("S(aspirin) * P(TREATS)", cue, "release: XOR again"),
        *(
            (f"C({name})", c, f"similarity to that: {binary.similarity(cue, c):z.2f}")
            for name, c in (("pain", pain), ("gout", gout))
        ),
    ]
    figure = Figure((9, 2.9), layout="constrained")
    axes = figure.add_subplot(xlim=(-30, 104), ylim=(len(strips) - 0.5, -0.5))
    for y, (name, vector, remark) in ((y, strip) for y, strip in enumerate(strips) if strip):
        bits = np.unpackbits(vector.view(np.uint8))[:56]
        axes.bar(range(56), 0.6, 1, y - 0.3, color=np.where(bits, COLOURS[0], "white"), edgecolor="#bbb", linewidth=0.5)
        axes.text(-2, y, name, ha="right", va="center")
        axes.text(58, y, remark, va="center")
    axes.set_axis_off()
    return figure


def pathway():
    figure = Figure((9, 2.5), layout="constrained")
    axes = figure.add_subplot(xlim=(-1.3, 3.6), ylim=(-0.85, 1.4))
    rows = {
        1: ("An example", "allopurinol", "uric acid", "gout"),
        0: ("A question", "fish oil", "blood viscosity", "Raynaud's disease"),
    }
    for y, (title, *names) in rows.items():
        axes.text(-1.25, y, title, va="center", weight="bold")
        for x, name, colour in zip((0, 1.5, 3), names, (COLOURS[1], "#777", COLOURS[0]), strict=True):
            axes.text(
                x, y, name, ha="center", va="center", bbox={"boxstyle": "round,pad=0.5", "fc": "white", "ec": colour}
            )
        for x, predicate in ((0.72, "INHIBITS"), (2.22, "ASSOCIATED_WITH")):
            axes.annotate("", (x + 0.33, y), (x - 0.35, y), arrowprops={"arrowstyle": "->"})
            axes.text(x, y + 0.1, predicate, ha="center", fontsize=8)
    bent = {"arrowstyle": "->", "linestyle": "--", "connectionstyle": "arc3,rad=0.07"}
    axes.annotate("", (3, -0.22), (0, -0.22), arrowprops=bent)
    axes.text(1.5, -0.78, "TREATS? In both rows, S(a) * S(b) is near P(INHIBITS) * P(ASSOCIATED_WITH-INV)", ha="center")
    axes.set_axis_off()
    return figure


if __name__ == "__main__":
    for draw in (algebra, pathway):
        draw().savefig(IMAGES / f"{draw.__name__}.png", dpi=110)
