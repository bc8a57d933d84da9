"""Pictures. Colours are Okabe and Ito's, and nothing is told by colour alone."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kg.errors import PredigraphError

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
_STATUS_LINES: dict[str, Any] = {"curated": "solid", "co-occurring": "dashed", "new": "dotted"}


class Panel(NamedTuple):
    title: str
    x: str
    y: str
    lines: Mapping[str, Sequence[Sequence[float]]]
    """Points of x and y, or of x, y and the two ends of an interval."""
    baselines: Mapping[str, Sequence[Sequence[float]]] = {}
    log_x: bool = False
    log_y: bool = False


def _save(figure: Figure, file: Path) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise PredigraphError(f"Cannot draw {file.name}: its name must end in .png, .svg or .pdf.")
    figure.savefig(file, dpi=110)


def plot(panels: list[Panel], file: Path) -> None:
    columns = min(len(panels), 3 if len(panels) % 3 == 0 else 2)
    rows = -(-len(panels) // columns)
    figure = Figure((5.4 * columns, 4.4 * rows), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        for (name, points), colour, marker in zip(panel.lines.items(), cycle(COLOURS), cycle("os^Dv<>P"), strict=False):
            if points:
                x, y, *interval = zip(*points, strict=True)
                axes.plot(x, y, marker=marker, color=colour, label=name.replace("$", r"\$"))
                if interval:
                    axes.fill_between(x, interval[0], interval[1], color=colour, alpha=0.12, linewidth=0)
        for (name, points), style, marker in zip(
            panel.baselines.items(), cycle(["--", ":", "-.", "-"]), cycle("x+1*2"), strict=False
        ):
            axes.plot(
                [p[0] for p in points], [p[1] for p in points], linestyle=style, marker=marker, color="#555", label=name
            )
        ticks = sorted({point[0] for points in panel.lines.values() for point in points})
        if panel.log_x:
            axes.set_xscale("log")
            axes.minorticks_off()
        if panel.log_y:
            axes.set_yscale("log")
        if all(isinstance(tick, int) for tick in ticks):
            axes.set_xticks(ticks, list(map(str, ticks)))
        axes.set(title=panel.title, xlabel=panel.x, ylabel=panel.y)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)
    _save(figure, file)


def draw_neighbourhood(edges: Sequence[Mapping[str, Any]], file: Path) -> None:
    near = [edge for edge in edges if edge["type"] == "NEAR"]
    graph = nx.Graph((edge["subject"], edge["object"]) for edge in near)
    names = {edge[end]: edge[f"{end}_name"] for edge in near for end in ("subject", "object")}
    drugs, side = {edge["subject"] for edge in near}, min(30, 5 + 1.1 * len(graph) ** 0.5)
    reach = dict(nx.all_pairs_shortest_path_length(graph))
    apart = 1 + max(max(lengths.values()) for lengths in reach.values())  # For concepts that no path joins.
    places = nx.kamada_kawai_layout(graph, {a: {b: reach[a].get(b, apart) for b in graph} for a in graph})
    figure = Figure((1.3 * side, 0.85 * side), layout="constrained")
    axes = figure.add_subplot()
    for edge in near:
        axes.plot(
            *zip(places[edge["subject"]], places[edge["object"]], strict=True),
            linestyle=_STATUS_LINES[edge["status"]],
            color="#888",
            linewidth=1,
            zorder=1,
        )
    styles = {"drug": ("s", COLOURS[1]), "disease": ("o", COLOURS[0])}
    for id_, (x, y) in places.items():
        marker, colour = styles["drug" if id_ in drugs else "disease"]
        axes.scatter(x, y, 130, marker=marker, color=colour, zorder=2)
        axes.annotate(
            textwrap.fill(names[id_], 20, max_lines=3),
            (x, y),
            (0, -9),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=8,
            parse_math=False,
            bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1},
        )
    key = [
        Line2D([], [], marker=marker, color=colour, linestyle="", label=name)
        for name, (marker, colour) in styles.items()
    ]
    key += [Line2D([], [], linestyle=line, color="#888", label=f"near, {name}") for name, line in _STATUS_LINES.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=5, frameon=False)
    axes.margins(0.08)
    axes.set_axis_off()
    _save(figure, file)
