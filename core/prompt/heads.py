"""Pick the head noun of a phrase, from its parse and from what WordNet knows of its words."""

from __future__ import annotations

from ...lexicon.wordnet import noun_class, word_lists
from .content import DETERMINERS, MEDIA
from .cues import cues
from .nouns import ANIMATE, CONCRETE, is_first_name, is_modifier, is_name_word, verb_stem, word_class
from .parser import Parse
from .phrases import Phrase

POSSESSIVES = ("'s", "'")
_MODIFYING = frozenset({"compound", "amod", "nmod", "poss", "npadvmod", "nummod", "advmod", "det"})
_SINGULAR = frozenset({"a", "an", "one", "this", "each", "another"})
_SUFFIXES = cues("suffixes")
_ACTS = cues("acts")
_PREPOSITIONS = cues("prepositions") - {"of", "with"}
_PARTS = cues("portrayed_parts") | {"eyes", "hair", "torso"}


def head_of(phrase: Phrase, parse: Parse, prompt: str) -> int:
    """The index in the clause of the phrase's head."""
    words = phrase.clause.words[phrase.start : phrase.stop + 2]
    spans = phrase.clause.spans[phrase.start :]
    content = [at - phrase.start for at in phrase.content]
    head = content[0]
    for later in content[1:]:
        gap = prompt[spans[head][1] : spans[later][0]]
        if "(" in gap and (word_class(words[head]) in ANIMATE or is_name_word(words[head])):
            break  # "a girl (fox ears:1.2)"
        if not (_compounds(words, head, parse) if later == head + 1 else _bridges(words, head, later, parse)):
            break
        head = later
    head = _last_person(words, head, content, parse)
    if word_class(words[head]) == "body" and (words[head] in _PARTS or head - content[0] > 1):
        # "a woman's face" is about the woman.
        owners = [at for at in content if at < head and word_class(words[at]) in ANIMATE]
        head = max(owners, key=lambda at: (word_class(words[at]) == "person", at), default=head)
    return phrase.start + head


def _last_person(words: list[str], head: int, content: list[int], parse: Parse) -> int:
    """A long run of keywords with no verb builds up to its subject: "short haircut thin teen girl"."""
    if word_class(words[head]) in ANIMATE and words[head] not in word_lists()["adjectives"]:
        return head
    for at in range(head + 1, content[-1] + 1):
        word = words[at]
        joined = word in ("and", "&") and not is_modifier(words[at - 1])
        if joined or word in _ACTS or word.endswith("ing") or parse.tags[at] in ("VBZ", "VBP"):
            break
        if at - head > 2 and at in content and word_class(word) == "person" and is_modifier(words[at - 1]):
            return at
    return head


def _compounds(words: list[str], at: int, parse: Parse) -> bool:
    """Whether the next word is a further noun, and not this noun's verb."""
    noun, word, after = words[at], words[at + 1], words[at + 2] if at + 2 < len(words) else ""
    tagged_as_verb = parse.tags[at + 1].startswith(("V", "MD"))
    stem = verb_stem(word)
    if is_first_name(noun) and word_class(noun) is None and word not in _ACTS and after not in DETERMINERS:
        return True
    if word in word_lists()["irregular_verbs"] and word_class(noun) in ANIMATE and word_class(word) not in CONCRETE:
        return False
    if stem is None and word not in word_lists()["verbs"]:
        return parse.tags[at + 1] not in ("RB", "RP") and "-by-" not in word and "-to-" not in word
    if after == "be":
        return False
    plural = parse.tags[at] == "NNS" and noun.endswith("s") and noun_class(noun)
    if plural and not stem and after in _PREPOSITIONS and noun_class(f"{noun}_{word}") is None:
        return False  # "lanterns drift over a river"
    if word.endswith("ing"):
        return word_class(noun) not in ANIMATE and (not tagged_as_verb or noun_class(f"{noun}_{word}") in CONCRETE)
    if stem and word[-1] == "s" and word[-2] != "s":
        if after in DETERMINERS:
            return False
        if words[0] in _SINGULAR and not (after and parse.tags[at + 2].startswith("N")):
            return False  # "a ship heels over": a plural cannot follow "a".
    elif words[0] in _SINGULAR and not stem and word_class(word) and word not in word_lists()["mostly_verbs"]:
        return True  # Nor can a bare verb: "a road sign".
    return not tagged_as_verb or noun_class(f"{noun}_{word}") in CONCRETE


def _bridges(words: list[str], at: int, later: int, parse: Parse) -> bool:
    """Whether the phrase runs on over the adjectives, participles or "and" between two nouns."""
    noun, following = words[at], words[at + 1]
    found = word_class(noun)
    if following in POSSESSIVES or following in _SUFFIXES:
        return True
    if following in MEDIA and found in ANIMATE:
        return word_class(words[later]) == "person"
    if following in _ACTS and (found in ANIMATE or found is None):
        return False
    linked = "and" in words[at:later] or "&" in words[at:later]
    if linked and at and is_first_name(words[at - 1]):
        return False  # "walter white and his son"
    if noun in word_lists()["adjectives"] and (not parse.tags[at].startswith("N") or parse.tags[at + 1] == "JJ"):
        return True
    described = following in word_lists()["mostly_adjectives"] and not following.endswith(("ing", "ed"))
    if described and noun in word_lists()["adjectives"] and words[0] in _SINGULAR:
        return True  # "a giant golden statue"
    acting = following.endswith("ing") and (found in ANIMATE or following not in word_lists()["mostly_adjectives"])
    if not linked and not acting and word_class(words[later]) == "person":
        return True  # "knight beautiful anime girl"
    if found in ANIMATE and words[0] not in _SINGULAR and noun not in word_lists()["adjectives"]:
        return False  # Prompts run phrases together: "cute girl portrait blonde hair".
    if following in MEDIA and found != "abstract" and words[0] not in DETERMINERS:
        return False
    return parse.labels[at] in _MODIFYING and parse.heads[at] > at
