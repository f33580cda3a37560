"""Whom an instruction to an editing model is about. It names only what it changes, and may take that away."""

from dataclasses import replace

from .lists import class_of, listed
from .phrases import PRONOUN_GENDERS, Phrase, heads_a_phrase
from .reading import Reading

_REMOVING, _WORN = listed("removing_verbs"), listed("worn")
UNNAMED = -1
"""The `head` of a character whom no noun names."""


def edited_characters(reading: Reading) -> list[Phrase]:
    """The character to direct, if there is one. An empty instruction gets one whom the picture may or may not hold."""
    words = reading.words
    unnamed = Phrase(UNNAMED, UNNAMED, UNNAMED, "person", plural=False, gender="", is_tag=False)
    if not words:
        return [unnamed]
    staying = [each for each in reading.characters if _is_named(reading, each) and not _is_taken_away(reading, each)]
    if not staying and any(_is_taken_away(reading, each) for each in reading.characters):
        return []  # "remove the woman but leave her hat"
    pronouns = [PRONOUN_GENDERS[word.lower] for word in words if word.lower in PRONOUN_GENDERS]
    # In "give her a puppy" the picture is of her.
    if pronouns and not any(each.kind == "person" or each.first < 3 for each in staying if not _is_new(reading, each)):
        return [replace(unnamed, gender=pronouns[0])]
    if staying:
        return [next((each for each in staying if not _is_new(reading, each)), staying[0])]
    is_worn = any(word.lower in _WORN and heads_a_phrase(words, at) for at, word in enumerate(words))
    return [unnamed] if is_worn else []


def _is_named(reading: Reading, character: Phrase) -> bool:
    """The subject network learnt from descriptions, so in an instruction it may point at any word."""
    noun = reading.words[character.head]
    is_the_order = character.head == 0 and (noun.tag == "NNP" or reading.dialect == "edit")  # "Convert this photo"
    return not is_the_order and (class_of(noun.lower) in ("person", "animal") or noun.tag == "NNP")


def _is_new(reading: Reading, character: Phrase) -> bool:
    return reading.words[character.first].lower in ("a", "an")


def _is_taken_away(reading: Reading, character: Phrase) -> bool:
    """ "Remove the man" and "turn the man into a statue" do that, and "remove the man's hat" does not."""
    words = reading.words
    before = [word.lower for word in words[max(0, character.first - 2) : character.first] if word.lower != "all"]
    after = words[character.head + 1].lower if character.head + 1 < len(words) else ""
    is_changed = after == "into" and before[-1:] != ["of"]  # not "turn the sketch of a man into a painting"
    return is_changed or (bool(before) and before[-1] in _REMOVING and after not in ("'s", "'"))
