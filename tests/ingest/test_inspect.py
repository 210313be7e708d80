import json
import os
import subprocess
import sys
from inspect import signature

import pytest
import typer
from typer.testing import CliRunner

from coursewise.cli.app import app as commands
from coursewise.cli.inspect import inspect
from coursewise.errors import InputError
from coursewise.ingest import read


def test_inspect_shows_columns_and_rows(write):
    app = typer.Typer()
    app.command()(inspect)
    log = write("log.csv", "Matrikel,course,status,date,\x1b[2JName\n7,A,ok,01/02/2025,Ada\n7,A,ok,01/02/2025,Ada")
    arguments = [str(log), "--column", "learner_id=Matrikel", "--state", "ok=passed", "--date-order", "dmy"]
    printed = CliRunner().invoke(app, arguments, color=True).stdout
    assert "Matrikel -> learner_id" in printed
    assert "merged 1: the same learner and course as another row (row 3)" in printed
    assert "Ada" not in printed and "\x1b" not in printed
    assert json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["kept"]["enrolments"] == 1


def test_every_option_of_read_is_one_of_each_command_that_reads(monkeypatch):
    calls = []

    def refuse(*_, **arguments):
        calls.append(arguments)
        raise InputError("Enough.")

    options = signature(read).parameters.keys() - {"source"}
    monkeypatch.setattr("coursewise.ingest.read", refuse)
    given = ["--role", "a=b=staff", "--course-status", "x=hidden", "--term-order", "B,J", "--drop-unknown-courses"]
    for command in (["inspect"], ["fit", "--model", "unused"], ["evaluate"]):
        CliRunner().invoke(commands, [*command, *given])
        arguments = calls.pop()
        assert arguments.keys() == options
        assert (arguments["roles"], arguments["term_order"]) == ({"a=b": "staff"}, ["B", "J"])


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_pipe_gets_utf8_whatever_the_code_page(write, form):
    command = [sys.executable, "-m", "coursewise", "inspect", write("Łódź.csv", "课程号\nA"), *form]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Łódź" in done.stdout.decode() and "课程号" in done.stdout.decode()
