"""Shell completion. The scripts that users have installed speak typer's protocol, which click does not.

typer takes longer to load than a whole diff, so it only gets a copy of the commands, and only for this.
"""

import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any, cast

import click
import typer


def completer_of(group: click.Group) -> typer.Typer:
    completer = typer.Typer()
    for name, command in group.commands.items():
        completer.command(name, help=command.help, hidden=command.hidden)(_signed_like(command))
    return completer


def _signed_like(command: click.Command) -> Callable[..., None]:
    function: Any = lambda **_: None  # noqa: E731
    options = [_parameter(each) for each in command.params if isinstance(each, click.Option)]
    sources = inspect.Parameter(
        "arguments", inspect.Parameter.KEYWORD_ONLY, default=typer.Argument(None), annotation=list[str]
    )
    function.__signature__ = inspect.Signature([sources, *options])
    function.__annotations__ = {each.name: each.annotation for each in [sources, *options]}
    return function  # type: ignore[no-any-return]


def _parameter(option: click.Option) -> inspect.Parameter:
    kind: Any = bool if option.is_flag else str
    if isinstance(option.type, click.Choice):
        members = {each: each for each in option.type.choices}
        kind = cast(Any, Enum)("Choice", members)
    return inspect.Parameter(
        str(option.name),
        inspect.Parameter.KEYWORD_ONLY,
        default=typer.Option(None, *option.opts, help=option.help),
        annotation=list[kind] if option.multiple else kind,
    )
