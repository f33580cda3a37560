"""A flag for each setting of an enrichment."""

import argparse
from typing import Any

from ..settings import SETTINGS, Setting

_PLACEHOLDERS = {int: "N", float: "X", tuple: "WORDS", str: "WORDS"}


def add_settings(parser: argparse.ArgumentParser, title: str, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group(title)
    for setting in SETTINGS.values():
        if setting.name not in without:
            group.add_argument(f"--{setting.name.replace('_', '-')}", help=_help(setting), **_parsing(setting))


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The settings whose flags were typed."""
    values = {name: getattr(args, name, None) for name in SETTINGS}
    return {name: value for name, value in values.items() if value is not None}


def _help(setting: Setting) -> str:
    shown = {True: "on", False: "off"}[setting.default] if setting.kind is bool else setting.default
    default = "" if shown in ("", (), None) else f" ({shown})"
    return setting.help.replace("%", "%%") + default


def _parsing(setting: Setting) -> dict[str, Any]:
    if setting.kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if setting.choices and setting.kind is str:
        return {"choices": setting.choices}
    convert = setting.kind if setting.kind in (int, float) else str
    return {"type": convert, "metavar": _PLACEHOLDERS.get(setting.kind, "PATH")}
