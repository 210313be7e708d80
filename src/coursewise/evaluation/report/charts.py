"""Line charts as inline SVG. They hold only our own words, so they need no escaping."""

import io
from collections.abc import Mapping

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from coursewise.evaluation.results import Chart

_MARKERS = "osD^vPX"  # so that lines differ by more than colour
_MOST_MARKERS = 12


def draw(chart: Chart, colours: Mapping[str, str], alone: bool) -> Markup:
    figure = Figure(figsize=(11, 4.2) if alone else (4.2, 3.2), layout="constrained")
    axes = figure.subplots()
    for place, (method, colour) in reversed(list(enumerate(colours.items()))):
        if method in chart.lines:
            x, y = chart.lines[method]
            marker, every = _MARKERS[place % len(_MARKERS)], 1 + len(x) // _MOST_MARKERS
            axes.plot(x, y, color=colour, lw=1.8, marker=marker, ms=3.5, markevery=every, label=method, clip_on=False)
    if x[0] == 0:  # rates, where the diagonal is chance
        axes.plot([0, 1], [0, 1], color="#c5cbd6", lw=1, ls=":")
        axes.set_aspect(0.7)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_ylim(bottom=0)
    axes.set_xlabel(chart.x, color="#5b6578")
    axes.set_ylabel(chart.y, color="#5b6578")
    axes.grid(axis="y", color="#e8ebf1")
    axes.tick_params(length=0, colors="#5b6578", labelsize=9)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color("#c5cbd6")
    figure.legend(
        loc="outside upper left", ncols=4, frameon=False, fontsize=9, reverse=True, handlelength=1.2, columnspacing=1
    )

    svg = io.StringIO()
    # A fixed salt and no date make the same evaluation give the same page.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": chart.title}):
        figure.savefig(
            svg, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return Markup("<svg" + svg.getvalue().partition("<svg")[2])
