"""How a sentence refers to a character: by a pronoun where the prompt gives one that is clear, and else by name."""

from dataclasses import dataclass

from ..prompt.instruction import UNNAMED
from ..prompt.phrases import PRONOUN_GENDERS, Gender, Phrase
from ..prompt.reading import Reading

_PRONOUNS = {"female": ("she", "her", "her"), "male": ("he", "his", "him")}  # subject, possessive, object


@dataclass(frozen=True)
class Mention:
    name: str  # "the woman"
    subject: str  # to open a sentence: "she", or the name if a pronoun would be unclear
    possessive: str  # the same: "her" or "the woman's"
    pronoun: str  # once the sentence has said who is meant: "her", "its", "their", or "" if the gender is not stated


def mention_of(reading: Reading, character: Phrase, among_others: bool = False) -> Mention:
    gender = character.gender or _gender_by_pronoun(reading, character)
    if character.head == UNNAMED:
        name = _PRONOUNS[gender][2] if gender else "the person"
        return Mention(name, name, f"{name}'s", "")
    name = " and ".join(_name(reading, each) for each in character.company or (character,))
    others = [each for each in reading.characters if each != character and each not in character.company]
    if character.plural:
        is_collective = reading.words[character.head].tag == "NN"  # neither "the crowd look" nor "looks" reads well
        is_clear = (bool(character.company) or is_collective) and not others
        name = f"the members of {name}" if is_collective and others and not character.company else name
        return Mention(name, "they" if is_clear else name, "their", "their")
    rivals = [each for each in others if each.kind == character.kind and each.gender in (gender, "")]
    if gender and not rivals and not among_others:
        subject, possessive, _ = _PRONOUNS[gender]
        return Mention(name, subject, possessive, possessive)
    pronoun = _PRONOUNS[gender][1] if gender else "its" if character.kind == "animal" else ""
    return Mention(name, name, f"{name}'s", pronoun)


def _gender_by_pronoun(reading: Reading, character: Phrase) -> Gender:
    """ "A courier checks her watch", if nobody else could be meant."""
    rivals = [each for each in reading.characters if each != character and each.kind in ("person", character.kind)]
    if any(each.head < character.head for each in rivals):
        return ""
    until_another = reading.words[: rivals[0].first if rivals else None]
    found = {PRONOUN_GENDERS[word.lower] for word in until_another if word.lower in PRONOUN_GENDERS}
    return found.pop() if len(found) == 1 else ""


def _name(reading: Reading, character: Phrase) -> str:
    """ "the sailor", "the polar bear", "Emma Stone"; "the old man" if there are two men."""
    words, first, head = reading.words, character.head, character.head
    if words[head].lower in ("he", "she", "they"):
        return words[head].lower
    shares_noun = sum(word.lower == words[head].lower for word in words if word.role != "poss") > 1 and any(
        each != character and words[each.head].lower == words[head].lower for each in reading.characters
    )
    if shares_noun:
        first = character.opening
    elif first > character.opening and (words[first - 1].role == "compound" or words[first - 1].tag == "NNP"):
        first -= 1
    text = reading.text(first, head)
    is_proper = words[head].tag == "NNP" and text[0].isupper() and words[character.first].tag not in ("DT", "PRP$")
    if (is_proper and not character.plural) or words[head].lower in ("someone", "somebody"):
        return text
    text = text.lstrip("0123456789+").replace("_", " ") if character.is_tag else text  # 1girl
    return f"the {text.lower() if words[first].opens_sentence else text}"
