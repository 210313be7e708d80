import json
import subprocess
import sys

import polars as pl
import pytest
import typer

from coursewise import load
from coursewise.cli import main
from coursewise.cli.app import app


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


@pytest.fixture(scope="module")
def folder(blend, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    blend.save(path)
    return path


def test_from_files_to_a_file_of_recommendations(run, tmp_path):
    (tmp_path / "courses.csv").write_text("course_id,title\n007,=1+1\nB,线性代数\nC,Cooking\n", encoding="utf-8")
    (tmp_path / "enrolments.csv").write_text("learner_id,course_id,status\nX,C,finito\nY,C,finito\nY,B,finito\n")
    (tmp_path / "learners.csv").write_text("learner_id\nX\n")
    model = tmp_path / "model"
    assert "--state" in run("fit", tmp_path, "--model", model, status=1).err
    fitted = run("fit", tmp_path, "--model", model, "--state", "finito=passed")
    assert fitted.out == ""
    assert "Skipped: learners.csv" in fitted.err

    readers = {
        "csv": lambda path: pl.read_csv(path, infer_schema=False),
        "parquet": pl.read_parquet,
        "xlsx": pl.read_excel,
    }
    for extension, reader in readers.items():
        run("recommend", model, "--learners", tmp_path / "learners.csv", "--output", tmp_path / f"out.{extension}")
        formula = "'=1+1" if extension == "csv" else "=1+1"
        rows = reader(tmp_path / f"out.{extension}").select("learner_id", "course_id", "title").rows()
        assert rows == [("X", "B", "线性代数"), ("X", "007", formula)]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_options_reach_the_library(run, folder, blend):
    arguments = ["--taken", "CS 101", "MATH 101", "--exclude", "MATH 220", "CS 150", "--where", "language=english"]
    arguments += ["--boost", "BIO 101=50", "--diversity", 0.2, "--waived", "STAT 100", "-k", 4, "--json"]
    printed = json.loads(run("recommend", folder, *arguments).out)
    rules = {"exclude": ["MATH 220", "CS 150"], "where": {"language": "english"}, "boost": {"BIO 101": 50}}
    expected = blend.recommend(taken=["CS 101", "MATH 101"], waived=["STAT 100"], diversity=0.2, k=4, **rules)
    assert len(printed) == 4
    assert [(row["course_id"], row["reason"]) for row in printed] == [(one.course_id, one.reason) for one in expected]


def test_similar_search_and_predict(run, folder, tmp_path):
    assert "Calculus II" in run("similar", folder, "MATH 101", "-k", 1).out
    assert "AI 315" in run("search", folder, "机器学习", "-k", 1).out
    run("similar", folder, "--all", "--output", tmp_path / "similar.csv")
    assert pl.read_csv(tmp_path / "similar.csv").columns == ["course_id", "similar_id", "rank", "score"]
    (tmp_path / "pairs.csv").write_text("learner_id,course_id\nL7,CS 101\n")
    predicted = run("predict", folder, tmp_path / "pairs.csv", "--json")
    assert 0 < json.loads(predicted.out)[0]["probability"] < 1
    assert "sampled negative" in predicted.err


def test_an_unknown_learner_is_noted_without_their_id(run, folder):
    printed = run("recommend", folder, "--learner", "secret-name")
    assert "starter" in printed.out
    assert "not in the fitted data" in printed.err
    assert "secret-name" not in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--exclude", "CS1O1"], "Did you mean 'CS 101'"),
        (["--taken", "Deep Learning"], "coursewise search"),
        (["--all", "--learner", "L7"], "not several"),
        (["--where", "english"], "like level=Beginner"),
        (["--boost", "CS 101=much"], "ends in a number"),
        (["--output", "out.docx"], ".csv, .parquet or .xlsx"),
        (["--learners", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_is_one_clear_line(run, folder, arguments, message):
    assert message in run("recommend", folder, *arguments, status=1).err.splitlines()[-1]


def test_the_demo_says_that_it_is_synthetic_and_gives_reasons(run):
    printed, progress = run("demo")
    assert progress.count("Reading the data") == 1
    assert "synthetic" in printed
    assert "which you took" in printed


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "coursewise", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "recommend" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "polars", "pydantic"))


def test_a_piped_table_has_no_trailing_spaces(run, folder):
    lines = run("path", folder, "AI 420").out.splitlines()
    assert len(lines) > 3
    assert lines == [line.rstrip() for line in lines]


def test_an_interest_in_locked_courses_shows_them_with_the_way_there(run, folder):
    lines = run("recommend", folder, "--interests", "machine learning").out.splitlines()
    assert any("Take first: " in line for line in lines)
    assert "MATH 220" in next(line for line in lines if "AI 301" in line)
    assert "AI 301" not in run("recommend", folder, "--interests", "machine learning", "--no-locked").out


def test_tables_for_people_have_no_scores_and_files_do(run, folder, tmp_path):
    for arguments in (["recommend", folder], ["recommend", folder, "--all"], ["similar", folder, "CS 101"]):
        assert "score" not in run(*arguments).out.splitlines()[0]
        run(*arguments, "--output", tmp_path / "out.csv")
        assert "score" in pl.read_csv(tmp_path / "out.csv").columns


@pytest.mark.parametrize("group", [[], ["lti"], ["experiment"]])
def test_no_command_has_its_summary_cut_short(run, group):
    assert "..." not in run(*group, "--help").out.partition("Commands:")[2]


def commands_under(command, *words):
    yield words, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands_under(below, *words, name)


def test_help_explains_every_option(run):
    for words, command in commands_under(typer.main.get_command(app)):
        printed = "".join(run(*words, "--help").out.split())
        for parameter in (one for one in command.params if one.param_type_name == "option"):
            assert parameter.help, (words, parameter.name)
            assert "".join(parameter.help.split()) in printed, (words, parameter.name)


def test_help_groups_related_options_under_a_heading(run):
    section = run("recommend", "--help").out.partition("Lists for many learners:")[2].partition("\n\n")[0]
    assert "--rotate" in section
    assert "--taken" not in section


def test_a_model_without_learners_says_why_it_has_no_lists_for_them(run, tmp_path):
    (tmp_path / "courses.csv").write_text("course_id,title\nA,Algebra\nB,Biology\n")
    run("fit", tmp_path / "courses.csv", "--model", tmp_path / "model")
    assert "has no learners" in run("recommend", tmp_path / "model", "--all").err


def test_unknown_learners_in_a_file_are_counted(run, folder, tmp_path):
    (tmp_path / "learners.csv").write_text("learner_id\nL7\nnobody\n")
    assert "treated as new: 1 of 2" in run("recommend", folder, "--learners", tmp_path / "learners.csv").err


def test_a_failed_write_leaves_the_old_file(run, folder, tmp_path, monkeypatch):
    def fill_the_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    (old := tmp_path / "out.csv").write_text("yesterday")
    monkeypatch.setattr(pl.DataFrame, "write_csv", fill_the_disk)
    assert "No space" in run("recommend", folder, "--output", old, status=1).err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["yesterday"]


def test_a_seed_of_zero_overrides_the_setting(run, tmp_path):
    (tmp_path / "courses.csv").write_text("course_id,title\nA,Art\n")
    run("fit", tmp_path, "--model", tmp_path / "model", "--seed", 0, "--set", "seed=3")
    assert load(tmp_path / "model").settings.seed == 0


def test_the_rules_on_levels_and_versions_reach_the_library(run, folder, blend, monkeypatch):
    asked = {}
    monkeypatch.setattr(type(blend), "recommend", lambda *_, **options: asked.update(options) or [])
    run("recommend", folder, "--any-level", "--no-other-versions")
    assert (asked["any_level"], asked["other_versions"], asked["include_locked"]) == (True, False, None)


def test_an_audit_gives_the_title_of_a_course_whose_id_is_only_a_key(run, tmp_path):
    (tmp_path / "courses.csv").write_text("course_id,title\n5,First Aid\n7,Fire Safety\nCS 101,Programming\n")
    (tmp_path / "enrolments.csv").write_text("learner_id,course_id,status\nE1,5,passed\n")
    (tmp_path / "programmes.csv").write_text("programme,requirement,need,courses\nWarden,Core,all,5|7|CS 101\n")
    run("fit", tmp_path, "--method", "content", "--model", model := tmp_path / "model")
    audit = ("audit", model, "--programme", "Warden")
    assert json.loads(run(*audit, "--all", "--json").out)[0]["still_needed"] == ["Fire Safety (7)", "CS 101"]
    printed = run(*audit, "--learner", "E1").out
    assert "First Aid (5)" in printed
    assert "Fire Safety (7)" in printed


@pytest.mark.parametrize("command", ["similar", "graph", "path"])
def test_a_course_may_be_named_by_its_code_in_any_case_or_spacing(run, folder, command):
    assert run(command, folder, "cs201").out == run(command, folder, "CS 201").out != ""
