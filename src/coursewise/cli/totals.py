"""`coursewise totals`."""

from coursewise.cli import options


def totals(
    folder: options.ModelFolder,
    as_json: options.Json = False,
    output: options.Output = None,
    database: options.Database = None,
) -> None:
    """Count each course's impressions, clicks and enrolments."""
    from coursewise.cli.output import check_output, show
    from coursewise.record.journal import list_totals

    check_output(output)
    show(list_totals(folder, database), as_json, output)
