import json

import typer
from typer.testing import CliRunner

from coursewise.cli.inspect import inspect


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
