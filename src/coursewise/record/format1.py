"""Open a folder of format 1, which saved its classes by name. Only what users stored is taken from it."""

from typing import Any

from coursewise.record.folder import Contents

_TABLES = ("enrolments", "staff", "not_taken", "validation", "triples")


def migrated(contents: Contents) -> Contents:
    """As format 2 holds the same model, without a cache and without the export's times."""
    parts = {name: _plain(part) for name, part in contents.body["parts"].items()}
    core, tables, summary = parts["core"], parts["tables"], parts["core"]["summary"]
    # The catalogue has any courses that were added after the fit, which the tables lack.
    courses = core["catalogue"]["courses"]
    export = {
        "tables": {"courses": courses} | {name: tables[name] for name in _TABLES},
        "report": tables["report"],
        "settings": core["settings"],
        "enrolments": summary["enrolments"],
        "arrived": None,
        "log_end": None,
        "log": summary["log"],
    }
    weights = summary["log"] and {
        "courses": courses,
        "prior": core["scorer"]["prior"],
        "links": core["scorer"]["links"],
        "resemblance": core["scorer"]["resemblance"],
        "takers": parts["knowledge"]["takers"],
        "co_enrolments": parts["knowledge"]["companions"],
        "method": summary["method"],
        "learners": summary["learners"],
        "ordered": core["learners"]["ordered"],
        "now": core["learners"]["now"],
        "privacy_floor": False,
    }
    body = {"generation": contents.body["generation"], "export": export, "weights": weights, "cache": None}
    return contents._replace(body=body)


def _plain(value: Any) -> Any:
    """Without the wrappers: an object is its fields, and an array or a frame the name of its file."""
    match value:
        case {"fields": inner} | {"items": inner}:
            return {name: _plain(part) for name, part in inner.items()}
        case {"array": name} | {"frame": name} | {"series": name}:
            return name
        case list():
            return list(map(_plain, value))
    return value
