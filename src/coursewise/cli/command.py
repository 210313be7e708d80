"""How every command reads its arguments and lays out its help."""

from typing import Any

from typer.core import TyperCommand

_MANY_VALUES = ("--taken", "--waived", "--exclude", "--goal", "--terms", "--pin")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Reads `--taken A B` as `--taken A --taken B`."""
        spelt_out: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument if argument in _MANY_VALUES else None
            elif option and spelt_out[-1] != option:
                spelt_out.append(option)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Groups the options under their headings, which Typer itself does only in its slower Rich help."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                if parameter.param_type_name == "argument":
                    sections["Arguments"].append((parameter.metavar or record[0], record[1]))
                else:
                    sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
