"""Finds the description in a prompt that has fields, as other tools write them.

{"subject": "a goat", "text": "OPEN"}          JSON: the values, less lettering and settings
Scene: a goat⏎Negative prompt: blurry          labelled lines: the same
You are an assistant. <Prompt Start> a goat    a system prompt: what follows it
"""

import json
import re
from dataclasses import dataclass

from .lists import listed

Span = tuple[int, int]

_LETTERING, _SETTINGS = listed("lettering_labels"), listed("setting_labels")
_SCENE_LABELS = listed("scene_labels")
_DESCRIPTION_LABELS = listed("scene_labels", "description_labels")

# `"subject":` or `"a goat"`
_JSON_STRING = re.compile(r'"(?P<text>(?:[^"\\]|\\.)*)"(?P<colon>\s*:)?')
_JSON_FENCE = re.compile(r"\s*(?:```\w*\s*)?(?P<json>[{\[].*[}\]])\s*(?:```\s*)?", re.DOTALL)
# `Negative prompt:` or `- **Text:**`, where a line, a sentence or a clause opens
_LABEL = re.compile(r"(?:^|(?<=[.,;|] ))[ \t*-]*(?P<label>[A-Za-z][A-Za-z _]{1,24}?)\**:(?![:\w])\**", re.MULTILINE)
_NEGATIVE = re.compile(r"\bnegative[ _]prompts? ?:", re.IGNORECASE)  # wherever it stands
_PROMPT_START = re.compile(r"<prompt[ _]start>|<\|im_start\|>user|<start_of_turn>user|\[/?SYS\]|<</SYS>>", re.I)
_PROMPT_END = re.compile(r"<prompt[ _]end>|<\|im_end\|>|<end_of_turn>", re.IGNORECASE)
# "You are an expert illustrator. You draw what you are told."
_ADDRESS = re.compile(
    r"\s*(?:system:\s*)?(?:you are|you're|act as) an? [^.\n]*"
    r"\b(?:assistant|ai|model|expert|generator|artist|illustrator|photographer|designer)\b[^.:\n]*[.:\n]"
    r"(?:\s*(?:you|your|always|never|follow|do not)\b[^.:\n]*[.:\n])*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Fields:
    descriptions: tuple[Span, ...]
    """The stretches that describe the picture. Words may be added inside them, and nowhere else."""
    scene: int = 0
    """Which of them takes the words about the whole scene."""
    labels: tuple[tuple[str, Span], ...] = ()
    """The labels of descriptions, such as "lighting", and where they stand."""
    is_json: bool = False


def read_fields(prompt: str) -> Fields:
    return _json_fields(prompt) or _labelled_fields(prompt, *_after_system_prompt(prompt))


def _json_fields(prompt: str) -> Fields | None:
    match = _JSON_FENCE.fullmatch(prompt)
    if not match or not re.search(r'"\s*:', prompt):
        return None
    try:
        json.loads(match["json"], strict=False)
    except (ValueError, RecursionError):
        return None
    descriptions, keys, labels = [], [], []
    key = ""
    for string in _JSON_STRING.finditer(prompt):
        if string["colon"]:
            key = _plain_label(string["text"])
            labels.append((key, string.span()))
        elif _describes(key) and re.search("[a-zA-Z]{3}", string["text"]):
            descriptions.append(string.span("text"))
            keys.append(key)
    scene = next((at for at, key in enumerate(keys) if key.rpartition(" ")[2] in _SCENE_LABELS), 0)
    return Fields(tuple(descriptions), scene, tuple(labels), is_json=True)


def _plain_label(text: str) -> str:
    """ "Negative_Prompt" and "negativePrompt" are "negative prompt"."""
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+", text)).lower()


def _describes(label: str) -> bool:
    words = {label, *label.split()}
    return words.isdisjoint(_LETTERING) and words.isdisjoint(_SETTINGS)


def _after_system_prompt(prompt: str) -> Span:
    markers = list(_PROMPT_START.finditer(prompt)) or list(filter(None, [_ADDRESS.match(prompt)]))
    start = markers[-1].end() if markers else 0
    end = _PROMPT_END.search(prompt, start)
    return start, end.start() if end else len(prompt)


def _labelled_fields(prompt: str, start: int, end: int) -> Fields:
    if ":" not in prompt:
        return Fields(((start, end),))
    if negative := _NEGATIVE.search(prompt, start, end):  # it may run over several lines, and settings follow it
        end = negative.start()
    descriptions, labels = [], []
    for match in _LABEL.finditer(prompt, start, end):
        label = _plain_label(match["label"])
        line_start = prompt.rfind("\n", 0, match.start()) + 1
        if match.start() < start or prompt[line_start:].lstrip().startswith(("#", "//")):
            continue
        if label in _LETTERING or label in _SETTINGS:
            descriptions.append((start, match.start()))
            line_end = prompt.find("\n", match.end() + 1, end)
            start = end if line_end < 0 else line_end
        elif label in _DESCRIPTION_LABELS:
            labels.append((label, match.span()))
    descriptions.append((start, end))
    written = tuple(span for span in descriptions if prompt[span[0] : span[1]].strip())
    return Fields(written or tuple(descriptions[:1]), 0, tuple(labels))
