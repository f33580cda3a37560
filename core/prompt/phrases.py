"""Noun phrases, read from the tags and dependencies of a parse: the subject's, and every character's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...lexicon.wordnet import is_adjective, noun_class, singular
from .lists import class_of, listed
from .network import is_animate
from .pipeline import Word

Kind = Literal["person", "animal", "scene", "object"]
Gender = Literal["male", "female", ""]

PRONOUN_GENDERS: dict[str, Gender] = {"she": "female", "her": "female", "he": "male", "him": "male", "his": "male"}
COUNT_TAG = re.compile(r"(?:[1-9]\+?|multiple_)(?:girl|boy|other|woman|women|man|men)s?")  # 1girl, 2boys, 6+girls
_LONGEST = 24  # words before a phrase's noun
_DETERMINERS = ("DT", "PDT", "PRP$")
_PRONOUNS = ("he", "she", "they", "someone", "somebody", "everyone", "everybody")
_NO_CHARACTERS = (
    "someone",
    "somebody",
    "viewer",
    "humans",
    "anthro",
    "white",
    "black",
)  # looking at viewer, no humans, black and white
_GRAMMAR, _STYLES, _FIRST_NAMES = listed("grammar"), listed("media", "styles"), listed("first_names")
_POSTDETERMINERS, _UNITS, _COLLECTIVES = listed("postdeterminers"), listed("units"), listed("collectives")
_SURE_PEOPLE = listed("class_person") - {"model", "figure", "band", "male", "female", "giant", "adult"}
_MALE, _FEMALE, _HEADINGS = listed("male"), listed("female"), listed("headings")
_GENDERED_ENDING = re.compile(r"(?P<female>wom[ae]n|girls?)$|(?P<male>(?<!hu)(?<!ger)(?<!ro)(?<!sha)m[ae]n|boys?)$")


@dataclass(frozen=True)
class Phrase:
    """A noun phrase, by the indices of its words. In "the two old sailors" they are 0, 2 and 3."""

    first: int
    opening: int  # an inserted adjective goes before this word
    head: int  # its noun
    kind: Kind
    plural: bool
    gender: Gender  # where the prompt states it
    is_tag: bool  # a tag such as 1girl, which takes words after it and none inside
    is_keyword: bool = False  # one or two words in a list of them
    joins_subject: bool = False  # as the woman does in "a man and a woman"
    company: "tuple[Phrase, ...]" = ()  # if it stands for several who are spoken of together, each of them

    @property
    def animate(self) -> bool:
        return self.kind in ("person", "animal")

    def as_in_a_list(self) -> "Phrase":
        """For several adjectives, which follow a keyword as they do a tag: "fox, sad, weary, snow"."""
        return replace(self, is_tag=self.is_tag or self.is_keyword)


def is_noun(word: Word) -> bool:
    return word.tag.startswith("NN")


def heads_a_phrase(words: Sequence[Word], at: int) -> bool:
    """True of "ball" in "a beach ball", and not of "beach"."""
    modifies_next = words[at].role in ("compound", "amod", "nmod") and words[at].head > at
    return is_noun(words[at]) and not (modifies_next and words[at + 1].text not in ",.")


def count_tag(words: Sequence[Word], at: int) -> bool:
    """`1girl`, or the noun of `multiple girls` or `1 girl` where that is a whole clause."""
    if words[at].lower[0] not in "123456789mgb":  # the quick answer for most words
        return False
    if COUNT_TAG.fullmatch(words[at].lower):
        return True
    before = words[at - 1].lower if at else ""
    spaced = before in ("1", "multiple") and words[at].lower in ("girl", "girls", "boy", "boys")
    return spaced and ends_clause(words, at) and opens_clause(words, at - 1)


def opens_clause(words: Sequence[Word], at: int) -> bool:
    return at == 0 or words[at - 1].text in ",.;:!?"


def ends_clause(words: Sequence[Word], at: int) -> bool:
    return at + 1 == len(words) or words[at + 1].text in ",.;:!?"


def phrase_at(words: Sequence[Word], head: int, animate: bool) -> Phrase:
    """The phrase whose noun is `words[head]`."""
    noun = words[head].lower
    if count_tag(words, head):
        first = head if noun[0].isdigit() or "_" in noun else head - 1
        return Phrase(first, first, head, "person", noun.endswith(("s", "men")), _gender([noun]), is_tag=True)
    first = _first_word(words, head)
    opening = _opening(words, first, head)
    own = [word.lower for word in words[opening : head + 1]]
    animate = animate and not _is_a_thing(words, head)
    before = [word.lower for word in words[max(0, first - 2) : first]]
    is_many = noun in _COLLECTIVES or (before[1:] == ["of"] and before[0] in _COLLECTIVES)  # "a flock of sheep"
    plural = _is_plural(words[head]) or (animate and is_many)
    kind = _animate_kind(own) if animate else _inanimate_kind(words, first, head)
    gender = _gender(own) if animate else ""
    return Phrase(
        first, opening, head, kind, plural, gender, _is_tag(words, first, head), _is_keyword(words, first, head)
    )


def _is_plural(noun: Word) -> bool:
    """A capital can make the tagger take "Volunteers" for a name."""
    is_common = noun.opens_sentence and class_of(noun.lower) in ("person", "animal") and noun.lower not in _FIRST_NAMES
    return noun.tag in ("NNS", "NNPS") or noun.lower == "they" or (is_common and singular(noun.lower) != noun.lower)


def _is_a_thing(words: Sequence[Word], head: int) -> bool:
    """Whatever the network says, "a cassette player" is one, and so is an unknown word after "no humans"."""
    noun = words[head].lower
    if class_of(noun) is None:
        return noun == "nobody" or "no humans" in " ".join(word.lower for word in words[:head]).replace("_", " ")
    compound = noun_class(f"{words[head - 1].lower}_{noun}") if head else None
    return noun == "nobody" or (class_of(noun) == "person" and compound in ("object", "clothing"))


def characters(words: Sequence[Word], subject: Phrase | None) -> Iterator[Phrase]:
    """Every person and animal, once each, in the prompt's order."""
    seen = {words[subject.head].lower} if subject else set()
    last_joined = subject if subject and subject.animate else None
    for at, word in enumerate(words):
        if subject and subject.first <= at <= subject.head:
            if at == subject.head and subject.animate:
                yield subject
        elif word.lower not in seen and _names_a_character(words, at):
            phrase = phrase_at(words, at, animate=True)
            is_likeness = phrase.first > 0 and words[phrase.first - 1].lower in ("as", "like")
            if is_likeness and word.role != "nsubj":  # "a cat dressed as a pirate", but "as a pirate walks by"
                continue
            if last_joined and _is_joined(words, last_joined, phrase):
                phrase = last_joined = replace(phrase, joins_subject=True)
            seen.add(word.lower)
            yield phrase


def _names_a_character(words: Sequence[Word], at: int) -> bool:
    word = words[at]
    if word.text[0].isdigit():
        return count_tag(words, at)
    is_second = at > 2 and words[at - 2].lower == "and" and words[at - 1].tag == "DT"
    if is_second and word.lower in _SURE_PEOPLE and class_of(words[min(at + 1, len(words) - 1)].lower) != "person":
        return True  # though "a samurai and a ronin face each other" may be parsed as a ronin's face
    if word.lower in _STYLES or word.lower in _NO_CHARACTERS or word.role == "attr" or not heads_a_phrase(words, at):
        return False
    before = words[at - 1].lower if at else ""
    if word.tag == "NNP" and (word.lower in _FIRST_NAMES or before in _FIRST_NAMES):
        return not any(each.text == "," for each in words[:at]) or word.role == "nsubj"  # else it may be an artist's
    if (
        word.tag == "NNP"
        and word.role == "conj"
        and word.text[0].isupper()
        and class_of(words[word.head].lower) == "person"
    ):
        return True  # "a burglar and Santa Claus"
    is_creature = (noun_class(f"{before}_{word.lower}") or class_of(word.lower)) in ("person", "animal")
    return is_creature and (singular(word.lower) in _SURE_PEOPLE or is_animate(word.lower))


def _is_joined(words: Sequence[Word], earlier: Phrase, later: Phrase) -> bool:
    """ "a man in a suit and a woman" and "a man, a woman and a dog", but not "a man holding a cup and a baby"."""
    between = words[earlier.head + 1 : later.first]
    if not between or any(word.tag.startswith("VB") or word.opens_sentence for word in between):
        return False
    goes_on = "and" in (word.lower for word in words[later.head + 1 : later.head + 3])  # "a cook, waiter, and guest"
    is_listed = len(between) == 1 and between[0].text == "," and (words[later.first].tag in _DETERMINERS or goes_on)
    return is_listed or between[-1].lower in ("and", "&")


def _first_word(words: Sequence[Word], head: int) -> int:
    """Back from the noun to its determiner, or to the last word that is not its own."""
    first = head
    while first and head - first < _LONGEST and not words[first].opens_sentence:
        if words[first].tag in _DETERMINERS and words[first - 1].tag not in _DETERMINERS:
            return first
        if not _is_own(words, first - 1, head):
            break
        first -= 1
    while first < head and (words[first].text in ",()" or words[first].tag == "CC"):
        first += 1
    if words[first].tag in _DETERMINERS:
        return first
    # With no determiner this may be a run of keywords: "masterpiece portrait young woman" opens at "young".
    breaks = (at + 1 for at in range(first, head) if _ends_keywords(words, at, head))
    return max(breaks, default=first)


def _is_own(words: Sequence[Word], at: int, head: int) -> bool:
    word, before = words[at], words[at - 1] if at else None
    follows_adjective = before is not None and _is_adjective(before)
    if word.text == ",":  # "a tall, thin man"
        return follows_adjective and words[at + 1].tag not in _DETERMINERS and _has_determiner(words, at)
    if word.tag == "CC":  # "a fire and ice dragon" is one thing, but "a lamp and chair" are two
        follows_character = before is not None and class_of(before.lower) in ("person", "animal")
        if follows_character and before and not is_adjective(before.lower):
            return False
        return follows_adjective or (at + 1 < head and not follows_character and _has_determiner(words, at))
    if word.tag == "TO":  # "a hard to miss sign"
        return follows_adjective and at > 1 and words[at - 2].lower in ("a", "an")
    if word.tag.startswith("VB"):  # not in "a man walking dogs" or "a photo reveals sailors"
        governs = before is not None and is_noun(before) and (words[head].head == at or word.tag in ("VBZ", "VBG"))
        return word.lower not in _GRAMMAR and not governs
    if word.lower in _GRAMMAR:
        return word.tag in (*_DETERMINERS, "CD", "POS", "JJ", "RB", "RBR", "RBS")
    return word.text[-1].isalnum() or word.text in ('"', "(", ")", "'", "’") or word.text[0].isalpha()


def _is_adjective(word: Word) -> bool:
    return word.tag.startswith("JJ") or word.role == "amod"


def _has_determiner(words: Sequence[Word], at: int) -> bool:
    """Whether nothing but adjectives stands between a determiner or a number and the word before `at`."""
    for word in reversed(words[max(0, at - 10) : max(0, at - 1)]):
        if word.tag in (*_DETERMINERS, "CD"):
            return True
        if not (_is_adjective(word) or word.tag in ("RB", "CC") or word.text == ","):
            break
    return False


def _ends_keywords(words: Sequence[Word], at: int, head: int) -> bool:
    opens_adjectives = words[at].tag in ("NN", "NNS") and words[at + 1].tag == "JJ" and 1 < at < head - 1
    is_one_adjective = words[at + 1].lower.endswith("ed") or words[at].lower in _UNITS  # "middle aged", "30 year old"
    opens_adjectives = opens_adjectives and not is_one_adjective
    return opens_adjectives or words[at].lower in _HEADINGS or words[at].text == ")"


def _opening(words: Sequence[Word], first: int, head: int) -> int:
    """Past articles, numbers, possessives and superlatives."""
    for at in range(head - 1, first, -1):
        if words[at].tag == "POS" and not noun_class(f"{words[at - 1].lower}'s_{words[head].lower}"):
            first = at + 1
            break
    at = first
    while at < head and (words[at].tag in _DETERMINERS or words[at].lower in _POSTDETERMINERS or _counts(words, at)):
        at += 1
    if words[at].lower == "most" and at + 2 <= head:
        return at + 2
    is_superlative = words[at].lower.endswith("est") and not class_of(words[at].lower)  # not "the forest ranger"
    return at + 1 if first < at < head and words[at - 1].lower == "the" and is_superlative else at


def _counts(words: Sequence[Word], at: int) -> bool:
    """ "two sailors" and "a few dogs", but not "a 26 year old man" or "two story houses"."""
    word = words[at].lower
    if word in (
        "not",
        "few",
        "several",
        "many",
        "multiple",
        "numerous",
        "various",
        "dozen",
        "hundred",
        "thousand",
        '"',
    ):
        return True
    is_number = word.isdigit() or (words[at].tag == "CD" and word.isalpha())
    return is_number and words[at + 1].lower not in _UNITS and not (at and words[at - 1].lower in ("a", "an"))


def _is_tag(words: Sequence[Word], first: int, head: int) -> bool:
    """black_cat, a pronoun, or a character with their series, as in "saber \\(fate\\)"."""
    has_aside = head + 1 < len(words) and words[head + 1].text == "~"
    return "_" in words[head].text or words[head].lower in _PRONOUNS or (has_aside and _is_bare(words, first))


def _is_keyword(words: Sequence[Word], first: int, head: int) -> bool:
    is_short_clause = head - first < 2 and _is_bare(words, first) and ends_clause(words, head)
    return is_short_clause and sum(word.text == "," for word in words) > 1


def _is_bare(words: Sequence[Word], first: int) -> bool:
    return opens_clause(words, first) and words[first].tag not in (*_DETERMINERS, "CD")


def _animate_kind(own: list[str]) -> Kind:
    if len(own) > 1 and singular(own[-1]) == "kid" and class_of(own[-2]) == "animal":  # "goat kids"
        return "animal"
    is_surname = len(own) > 1 and own[-2] in _FIRST_NAMES  # "megan fox"
    return "animal" if class_of(own[-1]) in ("animal", "quantity") and not is_surname else "person"


def _inanimate_kind(words: Sequence[Word], first: int, head: int) -> Kind:
    runs = ("_".join(word.lower for word in words[start : head + 1]) for start in range(max(first, head - 2), head))
    compounds = (found for found in map(noun_class, runs) if found in ("scene", "object"))  # "living room"
    found = next(compounds, class_of(words[head].lower))
    # "two baseballs" are no sport, and "a slice of pizza" is no abstraction.
    counted = words[first].tag == "CD" or (head + 1 < len(words) and words[head + 1].lower == "of")
    return "scene" if found in ("scene", "time") or (found == "abstract" and not counted) else "object"


def _gender(own: list[str]) -> Gender:
    for word in reversed(own):
        ending = _GENDERED_ENDING.search(word)
        if singular(word) in _FEMALE or (ending and ending["female"]):
            return "female"
        if singular(word) in _MALE or (ending and ending["male"]):
            return "male"
    return ""
