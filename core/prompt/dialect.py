"""Tells from a prompt which dialect it is written in."""

from collections.abc import Sequence

from .lists import listed
from .phrases import count_tag
from .pipeline import Word

_EDIT_VERBS, _EDIT_VERBS_WITH_THE = listed("edit_verbs"), listed("edit_verbs_with_the")
_BOORU_TAGS = listed("booru_tags")
_MEDIA = listed("media")
_POINTING = ("the", "this", "these", "it", "her", "his", "him", "their", "them", "its")
_FINITE = ("VBZ", "VBP", "VBD", "MD")


def dialect_of(words: Sequence[Word], sentences: Sequence[range]) -> str:
    if _opens_with_an_order(words):
        return "edit"
    clauses = " ".join(word.lower for word in words).split(" , ")
    if _is_tag_list(words, clauses):
        return "tags"
    return "prose" if _is_prose(words, sentences, clauses) else "phrases"


def _opens_with_an_order(words: Sequence[Word]) -> bool:
    """ "Make it a drawing" does. "Turn of the century street" and "make a logo of a fox" do not."""
    opening = [word.lower for word in words[:7] if word.lower not in ("please", "now", "just", "only", ",")]
    if opening[1:2] == ["and"] and opening[0] in _EDIT_VERBS:  # "restore and colorize this"
        opening = opening[2:]
    if len(opening) < 2 or opening[1] in ("of", "and", "up") or words[1].text == ",":
        return False
    verb, following = opening[:2]
    if verb in ("make", "give") and following in ("a", "an", "me") and not _MEDIA.isdisjoint(opening):
        return False
    if verb in ("crop", "zoom", "blur", "upscale", "keep", "turn"):  # "crop top", "upscale bar", "keep calm"
        return following in (*_POINTING, "in", "out", "to", "everything", "day", "night", "on", "off")
    return verb in _EDIT_VERBS or (verb in _EDIT_VERBS_WITH_THE and following in _POINTING)


def _is_tag_list(words: Sequence[Word], clauses: list[str]) -> bool:
    if any(count_tag(words, at) for at in range(len(words))):
        return True
    marks = sum(clause in _BOORU_TAGS or "_" in clause.strip("_ ") or clause.endswith("~") for clause in clauses)
    worded = sum(word.lower in ("a", "an", "the") for word in words)
    return len(clauses) > 2 and marks > worded


def _is_prose(words: Sequence[Word], sentences: Sequence[range], clauses: list[str]) -> bool:
    """Whole sentences, rather than a caption or a run of keywords."""
    finite = [at for at, word in enumerate(words) if word.tag in _FINITE and word.role == "ROOT"]
    with_verb = sum(any(at in sentence for at in finite) for sentence in sentences)
    keywords = sum(len(clause.split()) < 3 for clause in clauses)
    if keywords > 3 * max(with_verb, 1) or not words:
        return False
    has_stop = words[-1].text in '.!?"'
    if len(sentences) > 1:
        is_wordy = len(words) > 12 * len(sentences) or (len(words) > 5 * len(sentences) and not keywords)
        return with_verb > 1 or (has_stop and (with_verb > 0 or is_wordy))
    return has_stop and (with_verb > 0 or len(words) > 25)
