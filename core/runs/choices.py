"""Picks an option of each `{goat|pony}`, as ComfyUI's page does when it queues a prompt, but by a seed.

    {goat|pony}            either
    {a {red|blue} |}goat   choices nest, and an option may be empty
    {3::goat|pony}         three times as likely

Braces without a bar, escaped ones and JSON objects stay as they are.
"""

import re
from random import Random

from ...errors import EpigError

MAX_DEPTH = 100
_PIECE = re.compile(r"\\.|[^\\{|}]+|.", re.DOTALL)  # an escape such as \{, plain text, or one of { | }
_JSON_KEY = re.compile(r'\s*"[^"\n]*"\s*:')  # the start of {"subject": "a goat"}, after its brace
_WEIGHT = re.compile(r"\s*(\d+(?:\.\d+)?)::")  # the start of "3::goat"
_COUNT = re.compile(r"[~@!]?[\d-]*\$\$")  # the start of "2$$goat|pony|mule"


def choose(text: str, seed: int) -> str:
    if "|" not in text:
        return text
    chance = Random(seed)
    # The text so far, and then each open brace. Each has its options so far, and each option its pieces.
    levels: list[list[list[str]]] = [[[]]]
    for piece in _PIECE.findall(text):
        is_inside = len(levels) > 1
        if piece == "{":
            levels.append([[]])
            if len(levels) > MAX_DEPTH:
                raise EpigError(f"The prompt's braces are nested more than {MAX_DEPTH} deep. Close or remove some.")
        elif piece == "|" and is_inside:
            levels[-1].append([])
        elif piece == "}" and is_inside:
            options = ["".join(option) for option in levels.pop()]
            is_choice = len(options) > 1 and not _JSON_KEY.match(options[0])
            levels[-1][-1].append(_pick(options, chance) if is_choice else "{" + "|".join(options) + "}")
        else:
            levels[-1][-1].append(piece)
    return "{".join("|".join(map("".join, options)) for options in levels)  # Unclosed braces stay as typed.


def _pick(options: list[str], chance: Random) -> str:
    if _COUNT.match(options[0]):
        raise EpigError("A choice of several options at once, as in {2$$a|b|c}, is not read. Write {a|b|c} for each.")
    marks = [_WEIGHT.match(option) for option in options]
    weights = [float(mark[1]) if mark else 1.0 for mark in marks]
    texts = [option[mark.end() :] if mark else option for option, mark in zip(options, marks, strict=True)]
    if not 0 < sum(weights) < float("inf"):
        raise EpigError("A choice in the prompt has no option with a usable weight. Give one a weight such as 1.")
    return chance.choices(texts, weights)[0]
