"""The results as Markdown tables. Whatever has not been run is left out."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.papers.cache import Result
from benchmarks.papers.clicks import LIST_LENGTHS
from benchmarks.papers.graph_paper import ON_SPARSER_DATA, SEEDS, SHARES
from coursewise import metrics

NAMES = {
    "tfidf title": "TF-IDF, titles",
    "tfidf description": "TF-IDF, overviews",
    "tfidf objectives": "TF-IDF, objectives",
    "word2vec title": "word2vec, titles",
    "word2vec title alone": "word2vec, titles, trained on titles",
    "word2vec description": "word2vec, overviews",
    "fasttext": "fastText",
    "lstm": "LSTM",
    "fusion": "fusion",
    "popularity": "popularity",
    "dkn": "DKN",
    "cke": "CKE",
    "kgmrm": "KGMRM",
    "kgmrm-off": "KGMRM, graph off",
    "kgmrm-shuffled": "KGMRM, graph shuffled",
    "kgmrm-published": "KGMRM, MKR's settings",
    "kgmrm-served": "KGMRM, as served",
}


def content_tables(records: list[Result]) -> Iterator[str]:
    for name in dict.fromkeys(record["data"] for record in records):
        found = {record["method"]: record for record in records if record["data"] == name}
        rows = [
            [label, *(_figure(found[method]["precision"][k - 1]) for k in (1, 5, 10)), _lead(found, method)]
            for method, label in NAMES.items()
            if method in found
        ]
        yield _table([name, "P@1", "P@5", "P@10", "fusion's lead at 10"], rows)
        if {"fusion", "tfidf description"} <= set(found):
            (course, *left), (_, *right) = found["fusion"]["example"], found["tfidf description"]["example"]
            yield _table([f"fusion, for {course}", "TF-IDF"], [list(pair) for pair in zip(left, right, strict=True)])


def _lead(found: dict[str, Result], method: str) -> str:
    if "fusion" not in found or method == "fusion":
        return ""
    lead = metrics.interval(np.subtract(found["fusion"]["each"], found[method]["each"]))
    return f"{_figure(lead.mean, '+')} ± {_figure(lead.margin)} ({lead.mean / found[method]['precision'][-1]:+.1%})"


def graph_tables(records: list[Result]) -> Iterator[str]:
    at_ten = LIST_LENGTHS.index(10)
    header = ["AUC", "accuracy", "P@10", "R@10", "AUC, short histories", "coverage", "diversity", "graph fit"]
    for name in dict.fromkeys(record["data"] for record in records):
        rows = []
        for method, label in NAMES.items():
            if runs := select(records, data=name, method=method, share=1.0):
                aucs = [run["auc"] for run in runs]
                spread = f" ± {_figure(np.std(aucs, ddof=1))}" if len(set(aucs)) > 1 else ""
                lists = (mean(runs, key)[at_ten] for key in ("precision", "recall"))
                rest = (mean(runs, key) for key in ("short_auc", "coverage", "diversity"))
                figures = map(_figure, (mean(runs, "accuracy"), *lists, *rest))
                fit = _figure(mean(runs, "graph_fit")) if runs[0]["graph_fit"] is not None else ""
                rows.append([label, _figure(np.mean(aucs)) + spread, *figures, fit])
        yield _table([name, *header], rows)


def sparsity_table(records: list[Result]) -> str:
    rows = []
    for name, method in product(SEEDS, ON_SPARSER_DATA):
        runs = [select(records, data=name, method=method, share=share) for share in SHARES]
        for key, what in {"auc": "AUC", "graph_fit": "graph fit"}.items():
            if all(runs) and (key == "auc" or method == "kgmrm"):
                rows.append([name, f"{NAMES[method]}: {what}", *(_figure(mean(some, key)) for some in runs)])
    return _table(["data", "by the share of the training pairs", *(f"{share:.0%}" for share in SHARES)], rows)


def settings_table(records: list[Result]) -> str:
    chosen = {
        (record["data"], NAMES[record["method"]]): ", ".join(
            f"{key}={value}" for key, value in record["settings"].items()
        )
        for record in records
        if record["method"] in ("kgmrm", "cke", "dkn", "lstm") and record.get("share", 1) == 1
    }
    return _table(["data", "method", "settings chosen on validation"], [[*key, value] for key, value in chosen.items()])


def select(records: list[Result], **wanted: object) -> list[Result]:
    return [record for record in records if wanted.items() <= record.items()]


def mean(runs: list[Result], key: str) -> np.ndarray:
    return np.mean([run[key] for run in runs], axis=0)


def _figure(value: float, sign: str = "") -> str:
    return f"{value:{sign}.3f}".replace("0.", ".", 1)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, ["---"] * len(header), *rows))
    return "\n".join(f"| {line} |" for line in lines)
