"""A course as the templates take it."""

import re
import zlib
from typing import Any

from fastapi import Request

from coursewise.data.dataset import IMAGE
from coursewise.explain.wording import LANGUAGES
from coursewise.model import Model
from coursewise.requirements.logic import Course
from coursewise.requirements.names import half_width
from coursewise.service.context import course_of, is_visible
from coursewise.service.web.rendering import WORDS, language_of
from coursewise.service.web.shelf import MAIN_ATTRIBUTES, shelf_of

_HUES = 8
_MOST_TAGS = 3
_FIGURE = re.compile(r"[\d\W]+")


def card_of(request: Request, model: Model, course_id: str) -> dict[str, Any]:
    shelf, catalogue, row = shelf_of(model.fitted), model.catalogue, model.catalogue.row(course_id)
    course, home = course_of(request, model, course_id) | shelf.labels.row(row, named=True), shelf.home(row)
    visible = is_visible(request, model, course_id)
    if catalogue.courses["hidden"][row] and not visible:  # its id is an alias, which means nothing to a learner
        course |= {"code": "", "title": WORDS["unlisted"][LANGUAGES.index(language_of(request))]}
    firsts = {name: course[name][0] for name in [*MAIN_ATTRIBUTES, *shelf.filters] if course.get(name)}
    # A tag has no label, so a bare figure could be anything, and one term of three would pass for the only one.
    plain = {name for name, tag in firsts.items() if len(course[name]) == 1 and not _FIGURE.fullmatch(tag)}
    tags = [tag for name, tag in firsts.items() if name in MAIN_ATTRIBUTES or name in plain]
    tags = [tag for tag in tags[:_MOST_TAGS] if tag == tags[0] or tag not in course["providers"]]
    return course | {
        "row": row,
        "home": catalogue.ids[home],
        "description": catalogue.courses["description"][home],
        "prerequisites": course["prerequisites"] or catalogue.courses["prerequisites"][home],
        "visible": visible,
        "tags": tags,
        "facts": {name: values for name, values in catalogue.attributes(row).items() if name != IMAGE},
        "hue": zlib.crc32((tags or [course_id])[0].encode()) % _HUES,
    }


def split_at_courses(model: Model, text: str) -> list[tuple[str, str]]:
    """The text in pieces, each with the id of the course that it names, or with ""."""
    pieces, done = [], 0
    for start, stop, named, certain in model.catalogue.names.mentions(half_width(text)):
        if isinstance(named, Course) and named.key in model.catalogue.rows and (certain or stop - start == len(text)):
            pieces += [(text[done:start], ""), (text[start:stop], named.key)]
            done = stop
    return [*pieces, (text[done:], "")]
