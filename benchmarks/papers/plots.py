"""The results as plots. Whatever has not been run is left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.papers.cache import Result
from benchmarks.papers.clicks import LIST_LENGTHS
from benchmarks.papers.content_paper import ALPHAS, CATALOGUES, KEYWORD_COUNTS, PUBLISHED
from benchmarks.papers.graph_paper import SEEDS, SHARES
from benchmarks.papers.tables import NAMES, mean, select

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#777777"
STYLES = {
    "fusion": (RED, "-"),
    "tfidf description": (BLUE, "-"),
    "tfidf title": (BLUE, "--"),
    "tfidf objectives": (BLUE, ":"),
    "word2vec description": (GREEN, "-"),
    "word2vec title": (GREEN, "--"),
    "fasttext": (ORANGE, "-"),
    "lstm": (PINK, "-"),
    "kgmrm": (RED, "-"),
    "kgmrm-off": (ORANGE, "--"),
    "cke": (BLUE, "-"),
    "dkn": (GREEN, "-"),
    "popularity": (GREY, ":"),
}


def draw_content(records: list[Result], folder: Path) -> None:
    with _figure(folder / "papers-precision.png", 1, len(CATALOGUES)) as (row,):
        for axes, name in zip(row, CATALOGUES, strict=True):
            axes.set(title=name, xlabel="K", ylabel="precision@K", xticks=range(1, 11))
            for method in STYLES:
                if runs := select(records, data=name, method=method):
                    _line(axes, method, range(1, 11), mean(runs, "precision"))
    sweeps = {
        "alpha": (ALPHAS, PUBLISHED.alpha, "α, the weight of TF-IDF"),
        "keywords": (KEYWORD_COUNTS, PUBLISHED.keywords, "keywords in a semantic vector"),
    }
    with _figure(folder / "papers-sweeps.png", len(sweeps), len(CATALOGUES)) as rows:
        for row, (setting, (values, published, label)) in zip(rows, sweeps.items(), strict=True):
            for axes, name in zip(row, CATALOGUES, strict=True):
                axes.set(title=name, xlabel=label, ylabel="precision@10")
                runs = [run for value in values for run in select(records, data=name, method=f"{setting} {value}")]
                _line(axes, "fusion", values[: len(runs)], [run["precision"][-1] for run in runs])
                axes.axvline(published, color=GREY, linestyle=":", label="the paper's choice")


def draw_graph(records: list[Result], folder: Path) -> None:
    with _figure(folder / "papers-lists.png", 2, len(SEEDS)) as rows:
        for row, metric in zip(rows, ("precision", "recall"), strict=True):
            for axes, name in zip(row, SEEDS, strict=True):
                axes.set(title=name, xlabel="K", ylabel=f"{metric}@K", xscale="log")
                axes.set_xticks(LIST_LENGTHS, map(str, LIST_LENGTHS))
                for method in STYLES:
                    if runs := select(records, data=name, method=method, share=1.0):
                        _line(axes, method, LIST_LENGTHS, mean(runs, metric))
    with _figure(folder / "papers-sparsity.png", 1, len(SEEDS)) as (row,):
        for axes, name in zip(row, SEEDS, strict=True):
            axes.set(
                title=name, xlabel="training pairs used, %", ylabel="AUC", xticks=[100 * share for share in SHARES]
            )
            for method in STYLES:
                runs = {share: select(records, data=name, method=method, share=share) for share in SHARES}
                if all(runs.values()):
                    _line(axes, method, [100 * share for share in runs], [mean(some, "auc") for some in runs.values()])


def _line(axes: Axes, method: str, across: object, up: object) -> None:
    colour, dashes = STYLES[method]
    axes.plot(across, up, color=colour, linestyle=dashes, marker="o", markersize=3, label=NAMES[method])


@contextmanager
def _figure(path: Path, rows: int, columns: int) -> Iterator[np.ndarray]:
    """A grid of axes, saved with one legend below it."""
    figure = Figure((10, 0.6 + 3.2 * rows), dpi=110, layout="constrained")
    yield figure.subplots(rows, columns, squeeze=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=5, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
