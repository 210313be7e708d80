"""Rerun the experiments of both papers, print the results as Markdown and draw the plots.

An experiment is named like `movielens/cke/1.0/tuning`, `xuetang/kgmrm-off/0.4/0` (the share of the training pairs, then
the seed) or `edx/word2vec`. One whose result is in the cache is not run again: delete the cache after changing a model.
"""

import argparse
from pathlib import Path

from benchmarks.papers import content_paper, graph_paper, plots, tables
from benchmarks.papers.cache import Cache


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds movielens/, xuetang/, icourse/ and the rest")
    parser.add_argument("--only", nargs="*", default=["*"], metavar="PATTERN", help="run just these, as in '*/cke/*'")
    parser.add_argument("--cache", type=Path, default=Path("build/papers"), help="default: %(default)s")
    parser.add_argument("--images", type=Path, help="default: the cache's folder")
    arguments = parser.parse_args()
    cache = Cache(arguments.cache, arguments.only)
    content = list(content_paper.experiments(arguments.data, cache))
    graph = list(graph_paper.experiments(arguments.data, cache))
    results = *tables.content_tables(content), *tables.graph_tables(graph), tables.sparsity_table(graph)
    print(*results, tables.settings_table(content + graph), sep="\n\n")
    plots.draw_content(content, arguments.images or arguments.cache)
    plots.draw_graph(graph, arguments.images or arguments.cache)


if __name__ == "__main__":
    main()
