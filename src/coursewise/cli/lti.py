"""`coursewise lti`: the learning platforms that may launch the service."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from coursewise.cli import options
from coursewise.cli.command import Command
from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.service.lti import Platform, Registry

logger = logging.getLogger(__name__)
lti = typer.Typer(no_args_is_help=True, help="Connect Moodle, Canvas or Open edX by LTI 1.3.")

PlatformId = Annotated[str, typer.Argument(metavar="ID", help="The platform's id, as `lti list` shows it.")]
Deployments = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="A deployment whose launches are allowed. Repeat it for several.")
]
IdClaim = Annotated[
    Literal["auto", "sub", "username", "sourcedid", "canvas_user_id", "none"] | None,
    typer.Option(
        help="The field of a launch that has the learner's id as in the export. By default, auto for the "
        "first site, and none for later ones."
    ),
]


@lti.command(cls=Command)
def invite(
    folder: options.ModelFolder,
    public_url: Annotated[
        str, typer.Option(metavar="URL", help="The address at which platforms and browsers reach the service.")
    ],
    database: options.Database = None,
) -> None:
    """Print an address with which Moodle or Canvas registers itself."""
    from coursewise.service.lti.registry import INVITATION_MINUTES

    with _registry(folder, database) as registry:
        typer.echo(registry.invite(public_url))
    logger.info("Paste it into the platform. It works once, within %d minutes.", INVITATION_MINUTES)


@lti.command(cls=Command)
def add(
    folder: options.ModelFolder,
    product: Annotated[Literal["moodle", "canvas", "openedx", "other"], typer.Option(help="The platform's software.")],
    issuer: Annotated[str, typer.Option(metavar="URL", help="The platform's issuer, also called its platform ID.")],
    client_id: Annotated[str, typer.Option(metavar="ID", help="The client id that the platform gave this tool.")],
    auth_url: Annotated[str, typer.Option(metavar="URL", help="The platform's address for authentication requests.")],
    jwks_url: Annotated[str, typer.Option(metavar="URL", help="The address of the platform's public keyset.")],
    deployment: Deployments = None,
    id_claim: IdClaim = None,
    database: options.Database = None,
) -> None:
    """Register a platform by hand."""
    from coursewise.service.lti import Registration

    with _registry(folder, database) as registry:
        registration = Registration(
            product=product,
            issuer=issuer,
            client_id=client_id,
            auth_url=auth_url,
            jwks_url=jwks_url,
            deployments=deployment or [],
            id_claim=id_claim,
        )
        _show(folder, [registry.add(registration)])


@lti.command(cls=Command)
def change(
    folder: options.ModelFolder,
    id: PlatformId,
    deployment: Deployments = None,
    id_claim: IdClaim = None,
    database: options.Database = None,
) -> None:
    """Change a platform's deployments or its id claim."""
    from coursewise.service.lti import Choices

    if not (deployment or id_claim):
        raise InputError("Give --deployment, --id-claim or both.")
    with _registry(folder, database) as registry:
        choices = Choices(id_claim=id_claim, **{"deployments": deployment} if deployment else {})
        _show(folder, [registry.change(id, choices)])


@lti.command("list", cls=Command)
def list_platforms(folder: options.ModelFolder, database: options.Database = None) -> None:
    """Show the registered platforms, and how their launches went."""
    with _registry(folder, database) as registry:
        _show(folder, registry.platforms())


@lti.command(cls=Command)
def remove(folder: options.ModelFolder, id: PlatformId, database: options.Database = None) -> None:
    """Remove a platform. Its launches are refused from now on."""
    with _registry(folder, database) as registry:
        registry.remove(id)
    logger.info("The platform %s is removed.", id)


@contextmanager
def _registry(folder: Path, database: str | None) -> Iterator["Registry"]:
    from pydantic import ValidationError

    from coursewise.service.lti import open_registry

    try:
        with open_registry(folder, database) as registry:
            yield registry
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['input']!r} cannot be used: {first['msg'].removeprefix('Value error, ')}.") from None


def _show(folder: Path, platforms: list["Platform"]) -> None:
    from coursewise.record.model_store import ModelStore
    from coursewise.service.lti.identity import problem_of
    from coursewise.service.web.rendering import WORDS

    if not platforms:
        logger.info("No platform is registered. Use `coursewise lti invite` or `coursewise lti add`.")
        return
    export = ModelStore(folder).serving().export
    for one in platforms:
        said = {"lti_launches": one.launches.model_dump()}
        if problem := problem_of(one, export):
            said[f"lti_problem_{problem}"] = {}
        if one.launches.refused_deployment or not one.deployments:
            said["lti_refused_one" if one.launches.refused_deployment else "lti_undeployed"] = one.launches.model_dump()
        typer.echo(f"{one.id}  {one.product}  {one.issuer}")
        typer.echo(f"  Client {one.client_id}; deployments {', '.join(one.deployments) or '-'}; claim {one.id_claim}")
        for word, blanks in said.items():
            typer.echo(f"  {WORDS[word][0].format(**blanks)}")
