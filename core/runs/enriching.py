"""Enriches many rows that each have settings of their own, so that a bad one fails alone."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...errors import EpigError
from ..comfy.graph import Json
from ..enrich import CHUNK, Enrichment, enrich, enrich_many

Pair = tuple[str, str]  # a prompt and its emotion


class Request(NamedTuple):
    prompt: str
    emotion: str
    options: Json  # the row's own settings
    negative: str = ""  # the row's own negative prompt, which goes before EPIG's


def check_settings(settings: Json) -> None:
    """A bad setting would fail every row, so it fails once, here."""
    enrich("a cat", "joy", **settings)


def enrich_each(requests: Sequence[Request], settings: Json) -> list[Enrichment | EpigError]:
    """Each request's result, or why it has none. Its options overrule `settings`."""
    keys = [(tuple(each.options.items()), (each.prompt, each.emotion)) for each in requests]
    pairs_by_options = defaultdict(list)
    for options, pair in dict.fromkeys(keys):
        pairs_by_options[options].append(pair)
    results = {}
    for options, pairs in pairs_by_options.items():
        for first in range(0, len(pairs), CHUNK):
            chunk = pairs[first : first + CHUNK]
            for pair, result in zip(chunk, _enrich(chunk, settings | dict(options)), strict=True):
                results[options, pair] = result
    return [_with_negative(results[key], each.negative) for key, each in zip(keys, requests, strict=True)]


def _enrich(pairs: Sequence[Pair], settings: Json) -> Sequence[Enrichment | EpigError]:
    """All at once, or else one by one."""
    with suppress(EpigError):
        return list(enrich_many(pairs, **settings))
    results: list[Enrichment | EpigError] = []
    for pair in pairs:
        try:
            results.append(enrich(*pair, **settings))
        except EpigError as error:
            results.append(error)
    return results


def _with_negative(result: Enrichment | EpigError, negative: str) -> Enrichment | EpigError:
    if not negative or isinstance(result, EpigError):
        return result
    return replace(result, negative=", ".join(filter(None, [negative, result.negative])))
