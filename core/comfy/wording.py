"""Tells a picture's description from the other texts of a workflow, by their words and their nodes' titles."""

import re
from enum import IntEnum

from ...lexicon.wordnet import modifiers, noun_class


class Rank(IntEnum):
    """How likely a text is to be the description. Among texts that are joined, the highest takes a row's prompt."""

    NOTHING = 0
    INSTRUCTION = 1  # "You are an assistant that ..."
    ADDITION = 2  # "oil painting, 8k", "a photo of"
    UNCLEAR = 3  # empty, or a strange word that may be a trigger or a name: "ohwx"
    COMPUTED = 4  # not typed, such as a caption or a line from a list
    ORDINARY = 5  # "a fox in snow"
    LABELLED = 6  # its node's title or its placeholder calls it the prompt
    ENRICHED = 7  # written by an EPIG node
    CHOSEN = 8  # named with --prompt-input


_INSTRUCTION = re.compile(
    r"""
      \b(?:you\ are|act\ as)\ (?:an?|the)\ [^.\n]{0,80}?(?:assistant|engineer|expert|writer|model|generator|\bai)\b
    | \byour\ (?:task|job|role)\b | \[system | <\|im_start\|>system | <prompt\ start> | 你是一
    | ^\s*(?:describe|caption)\b
    | ^\s*(?:expand|rewrite|enhance|improve|refine|translate)\b[^.\n]{0,60}\b(?:prompt|description|following)
    """,
    re.IGNORECASE | re.VERBOSE,
)  # "You are an expert prompt engineer", "Describe this image", "Expand this prompt:"
_PROMPT_START = re.compile(r"<prompt start>\s*", re.IGNORECASE)  # ends the system prompt of Lumina's kin
_PROMPT_LABEL = re.compile(r"\b(?:prompt|input|request|idea|description):\s*", re.IGNORECASE)  # "User's input: "
PLACEHOLDER = re.compile(r"[{<\[%$_]+\w*[}>\]%$_]*|[A-Z_]{3,}")  # "{prompt}", "%subject%", "PROMPT"
_BRACED = re.compile(r"\{+\w*\}+")  # "{a}", "{{width}}"
_LORA = re.compile(r"<(?:lora|lyco):[^<>]+>")  # "<lora:ink:0.7>"
_CLAUSE_END = re.compile(r"[,.;\n]")
_STYLE_ENDING = re.compile(
    r"""\b(?:
        style|art|artwork|aesthetic|painting|drawing|sketch|illustration|render|photo|photograph|photography|wash
      | watercolou?r|anime|film|grain|lighting|colou?rs|focus|quality|masterpiece|details?|detailed|resolution|highres
      | cinematic|(?:photo|hyper)?realistic|\d+k|\d+mm|hdr|score_\w+
    )$""",
    re.IGNORECASE | re.VERBOSE,
)  # "oil painting"
_CREDIT = re.compile(r"(?:in the style of|art by|by|trending on)\b", re.IGNORECASE)  # "by Turner"
_TELLS_MORE = re.compile(r"\s(?:an?|the|of|in|on|at|as|with|for|by|that|is|are)\s", re.IGNORECASE)  # "man in a photo"
_LONGEST_STYLE = 6  # words
_LEADS_ON = re.compile(r"\b(?:of|of an?|showing|depicting)\W*$", re.IGNORECASE)  # "a photo of"
_NEW_THING = re.compile(r"(?:an?|the|one|two|three)\b", re.IGNORECASE)  # the start of "a man in a cap"
_SYSTEM_LABEL = re.compile(r"system|instruction", re.IGNORECASE)
_ADDITION_LABEL = re.compile(r"trigger|style|prefix|suffix|quality|template|width|height|ratio", re.IGNORECASE)
_PROMPT_LABELS = re.compile(r"prompt|subject|description|caption|scene", re.IGNORECASE)


def rank_of(text: str) -> Rank:
    """By its words alone."""
    if not text.strip():
        return Rank.UNCLEAR
    if _INSTRUCTION.search(text):
        rest = _PROMPT_START.split(text)[1:]
        has_description = bool(rest) and not _BRACED.search(rest[-1]) and bool(_clauses(rest[-1]))
        return Rank.ORDINARY if has_description else Rank.INSTRUCTION
    first, *others = _clauses(text) or [""]
    # What follows "candy style, " tells more of that style, unless it brings in something new.
    opens_with_style = first.lower().endswith("style") and is_style(first) and not any(map(_NEW_THING.match, others))
    if not first or opens_with_style or is_style(text) or (not others and _LEADS_ON.search(first)):
        return Rank.ADDITION
    words = first.lower().split()
    is_strange = not others and len(words) <= 2 and first.isascii() and not all(map(_is_english, words))
    return Rank.UNCLEAR if is_strange else Rank.ORDINARY


def relabelled(rank: Rank, label: str) -> Rank:
    """The rank of a text under a label, such as the title "System Prompt" or the placeholder "{style}"."""
    if rank in (Rank.NOTHING, Rank.INSTRUCTION) or rank >= Rank.ENRICHED:
        return rank
    if _SYSTEM_LABEL.search(label):
        return Rank.INSTRUCTION
    # "Prompt with trigger" is a prompt, and "Style prompt" and "Prompt prefix" are additions.
    if _ADDITION_LABEL.search(re.split(r"\b(?:with|without|no)\b", label.lower())[0]):
        return Rank.ADDITION
    return Rank.LABELLED if _PROMPT_LABELS.search(label) else rank


def is_style(text: str) -> bool:
    """Whether it says only how the picture looks, and nothing of what it shows."""
    clauses = _clauses(text)
    return bool(clauses) and all(map(_is_style_clause, clauses))


def around_description(text: str) -> tuple[str, str] | None:
    """What stays before and after the description: a system prompt, and LoRA tags. None if there is no description."""
    start = 0
    if _INSTRUCTION.search(text):
        marks = [*_PROMPT_START.finditer(text)] or [*_PROMPT_LABEL.finditer(text)]
        if not marks:
            return None
        start = marks[-1].end()
    return text[:start], "".join(f" {tag}" for tag in _LORA.findall(text, start))


def around_twin(text: str, twin: str, title: str) -> tuple[str, str] | None:
    """The trigger words that set `text` apart from the same description without them, as on a LoRA's branch."""
    if len(twin.split()) < 2 or twin.strip() not in text:
        return None
    before, _, after = text.partition(twin.strip())
    extra = f"{before}{after}".strip(" ,.\n")
    is_trigger = re.search("trigger|lora", title, re.IGNORECASE) or rank_of(extra) <= Rank.UNCLEAR
    return (before, after) if extra and is_trigger else None


def _clauses(text: str) -> list[str]:
    """Those that hold words, without weights, tags and placeholders."""
    bare = re.sub(r":[\d.]+\)|[()]", "", _BRACED.sub("", _LORA.sub("", text)))
    return [clause.strip() for clause in _CLAUSE_END.split(bare) if any(map(str.isalpha, clause))]


def _is_style_clause(clause: str) -> bool:
    is_short_phrase = len(clause.split()) <= _LONGEST_STYLE and not _TELLS_MORE.search(clause)
    return bool(_CREDIT.match(clause) or (is_short_phrase and _STYLE_ENDING.search(clause)))


def _is_english(word: str) -> bool:
    return bool(_NEW_THING.fullmatch(word) or noun_class(word) or word in modifiers())
