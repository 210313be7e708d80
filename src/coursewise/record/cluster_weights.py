"""A model fitted on a cluster has no enrolments to refit from, so its first stage is stored data and not a cache."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from coursewise.data.arrays import hash_texts, owners_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.ranking.scorer import Scorer
from coursewise.recommender.fitted import PUBLISHED_TEXT_METHODS, Fitted
from coursewise.record.export import Export
from coursewise.record.fitting import fit_record
from coursewise.record.record import Record

_RENEW = (
    "The model was fitted on a cluster by another version of Coursewise, and serves from its stored weights{}. "
    "Renew it with: coursewise fit --cluster"
)


def encode_weights(fitted: Fitted) -> tuple[dict[str, Any], dict[str, Any]]:
    """Their entry in the manifest, and their files."""
    files: dict[str, Any] = {}

    def file(name: str, value: Any) -> str:
        files[name := f"weights-{name}.{'npy' if isinstance(value, np.ndarray) else 'parquet'}"] = value
        return name

    def sparse(name: str, links: Links) -> dict[str, str]:
        return {part: file(f"{name}-{part}", array) for part, array in links.rows._asdict().items()}

    entry = {
        "courses": file("courses", fitted.catalogue.courses.select("course_id")),
        "prior": file("prior", fitted.scorer.prior),
        "links": sparse("links", fitted.scorer.links),
        "resemblance": fitted.scorer.resemblance,
        "takers": file("takers", fitted.knowledge.takers),
        "co_enrolments": sparse("co_enrolments", fitted.knowledge.co_enrolments),
        "method": fitted.summary.method,
        "learners": fitted.summary.learners,
        "ordered": fitted.learners.ordered,
        "now": fitted.learners.now,
        "privacy_floor": True,
    }
    return entry, files


def rebuilt(export: Export, entry: Mapping[str, Any], files: Mapping[str, Any]) -> Fitted:
    """The catalogue is fitted anew around the weights. A ranker is lost: its features may have changed."""
    method = entry["method"] if entry["method"] in PUBLISHED_TEXT_METHODS else "content"
    fitted = fit_record(Record(replace(export, settings=export.settings | {"method": method})))[1]
    ids = fitted.catalogue.courses["course_id"]
    stored_ids = pl.read_parquet(io.BytesIO(files[entry["courses"]]))["course_id"]
    # A course that the journal added has weights, but no row in the export.
    kept = stored_ids.is_in(ids.implode()).to_numpy()
    rows = np.full(len(kept), -1, np.int32)
    rows[kept] = places_in(stored_ids.filter(kept), ids)
    takers = files[entry["takers"]]
    # Weights from before the privacy floor would show the one taker of a course.
    usable = kept & (entry["privacy_floor"] | (takers != 1))

    def column(values: Any) -> Any:
        placed = np.zeros(len(ids), values.dtype)
        placed[rows[usable]] = values[usable]
        return placed

    def sparse(name: str) -> Links:
        links = Links(**{part: files[file] for part, file in entry[name].items()})
        sources = owners_of(links.starts)
        both = usable[sources] & usable[links.targets]
        return links_from(rows[sources[both]], rows[links.targets[both]], links.weights[both], len(ids))

    prior = column(files[entry["prior"]])
    order = np.lexsort((hash_texts(fitted.catalogue.ids), -prior)).astype(np.int32)
    had_ranker = entry["method"] == "blend"
    summary = replace(
        fitted.summary,
        method="linear" if had_ranker else entry["method"],
        learners=entry["learners"],
        enrolments=export.enrolments,
        notes=(*fitted.summary.notes, _RENEW.format(", without its ranker" if had_ranker else "")),
        log=export.log,
    )
    return replace(
        fitted,
        learners=replace(fitted.learners, ordered=entry["ordered"], now=entry["now"]),
        scorer=Scorer(prior, order, sparse("links"), entry["resemblance"]),
        knowledge=replace(fitted.knowledge, takers=column(takers), co_enrolments=sparse("co_enrolments")),
        summary=summary,
    )
