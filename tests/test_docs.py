"""The manual's examples run, and its links lead somewhere."""

import inspect
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import coursewise
from coursewise.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def files(sample, tmp_path, monkeypatch):
    """The files that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    sample.courses.select("course_id", "title", "description").write_csv("courses.csv")
    log = sample.enrolments.select("learner_id", "course_id", "timestamp")
    log.write_csv("enrolments.csv")
    log.rename({"learner_id": "Matrikel"}).write_csv("log.csv")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, sample, files):
    names = {"coursewise": coursewise, "data": sample, "frame": pl.read_csv("courses.csv")}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_run(page, files):
    for name, table in re.findall(r"`(\S+)`:\n\n```csv\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
        (files / name).parent.mkdir(exist_ok=True)
        (files / name).write_text(table, encoding="utf-8")
    commands = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    ours = [words[1:] for words in commands if words[:1] == ["coursewise"]]
    assert ours
    for arguments in ours:
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        assert stop.value.code == 0, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def public_functions():
    for name in coursewise.__all__:
        public = getattr(coursewise, name)
        members = vars(public).items() if inspect.isclass(public) else [(name, public)]
        yield from (one for key, one in members if inspect.isfunction(one) and not key.startswith("_"))


def test_public_functions_document_their_parameters():
    undocumented = [
        f"{function.__qualname__}: {name}"
        for function in public_functions()
        for name in inspect.signature(function).parameters.keys() - {"self"}
        if not re.search(rf"`{name}`|^ +(\w+, )*{name}(, \w+)*:", inspect.getdoc(function) or "", re.MULTILINE)
    ]
    assert not undocumented


def test_public_classes_and_their_properties_have_docstrings_of_their_own():
    classes = [public for name in coursewise.__all__ if inspect.isclass(public := getattr(coursewise, name))]
    properties = [one for public in classes for one in vars(public).items() if isinstance(one[1], property)]
    # A dataclass without a docstring is given its signature as one.
    assert not [one for one in classes if not one.__doc__ or one.__doc__.startswith(f"{one.__name__}(")]
    assert not [name for name, one in properties if not (one.__doc__ or name.startswith("_"))]
