"""The one word that names the feeling: "a sad child", "a somber bedroom", or "a bowl of ramen, uneasy mood"."""

import math
from functools import lru_cache

from ...lexicon.cues import FEELING, Cue
from ...lexicon.emotions import NamedEmotion, emotions
from ..prompt.editing import article_for
from ..prompt.lists import class_of
from ..prompt.phrases import Phrase
from .aim import Aim
from .choice import Pick, Place
from .shortlist import REACH, Shortlister

_LONGEST_PLACE = 2  # words before a place's noun; with more, another adjective would crowd it


def name_for_character(shortlister: Shortlister, aim: Aim, character: Phrase) -> Pick | None:
    column = "tags" if shortlister.request.dialect == "tags" else "adjectives"
    return _pick(shortlister, aim, character, column, "subject")


def name_for_scene(shortlister: Shortlister, aim: Aim) -> Pick | None:
    """A thing that cannot feel gets no feeling of its own. A place may have a mood, as the whole picture may."""
    request = shortlister.request
    subject = request.reading.subject
    if request.dialect == "tags":  # booru tags for feelings are all about faces
        return None
    if request.dialect == "phrases" and subject and not subject.animate:
        takes_own_word = shortlister.own_cues(FEELING, aim, request.facts_for(subject))
        if (takes_own_word or _is_plain_place(shortlister, subject)) and (
            pick := _pick(shortlister, aim, subject, "places", "subject")
        ):
            return pick
    return _pick(shortlister, aim, None, "moods", "phrase")


def _is_plain_place(shortlister: Shortlister, subject: Phrase) -> bool:
    request = shortlister.request
    noun = request.reading.words[subject.head]
    has_own_mood = any(feeling.channel == "mood" for feeling in request.stated.feelings)
    is_place = (
        subject.kind == "scene"
        and class_of(noun.lower) not in ("abstract", "object")
        and "flat" not in request.stated.facts
    )
    is_short = subject.head - subject.opening <= _LONGEST_PLACE and subject.opening - subject.first < 2
    return (
        is_place and is_short and not (has_own_mood or subject.is_tag or subject.is_keyword or noun.text[0].isupper())
    )


def _pick(shortlister: Shortlister, aim: Aim, about: Phrase | None, column: str, place: Place) -> Pick | None:
    request = shortlister.request
    facts = request.facts_for(about)
    own = shortlister.own_cues(FEELING, aim, facts)
    if column == "moods":
        own = [mood_cue(cue.name, cue.valence, cue.arousal) for cue in own]
    elsewhere = {cue.name for cue in request.lexicon.cues if _flat_distance(cue, aim.emotion) > 1.5 * REACH}
    words = [cue for cue in _words(aim.emotion, aim.grade, column) if cue.name not in elsewhere]
    if words and aim.also and getattr(aim.also, column):
        words.insert(0, _both(aim.emotion, aim.also, aim.grade, column))
    if words and words[0].words - {"mood"} <= shortlister.written and not own:  # the prompt names it already
        return None
    fitting = own[:8] + [cue for cue in words if shortlister.fits(cue, facts)]
    return Pick(fitting[0], place, about, alternatives=tuple(fitting[1:])) if fitting else None


@lru_cache(maxsize=2048)
def _words(emotion: NamedEmotion, grade: int, column: str) -> list[Cue]:
    """The emotion's own word, and then, in case that is banned, its other words and its kin's."""
    own = getattr(emotion, column)
    if not own:
        return []
    kin = [each for each in emotions().values() if each.face_of == emotion.face_of and each.shift == emotion.shift]
    others = [word for each in kin for word in getattr(each, column)[grade : grade + 1]]
    words = dict.fromkeys([own[grade], *others, own[1], *own])
    if column == "moods":
        return [mood_cue(word, emotion.valence, emotion.arousal) for word in words]
    return [Cue(word, FEELING, emotion.valence, emotion.arousal, emotion.dominance, tags=(word,)) for word in words]


@lru_cache(maxsize=256)
def _both(first: NamedEmotion, second: NamedEmotion, grade: int, column: str) -> Cue:
    """ "joyful and surprised". Only the first word is graded."""
    words = getattr(first, column)[grade], getattr(second, column)[1]
    if column == "moods":
        return mood_cue(" and ".join(words), first.valence, first.arousal)
    return Cue(" and ".join(words), FEELING, first.valence, first.arousal, first.dominance, tags=words)


def mood_cue(word: str, valence: float, arousal: float) -> Cue:
    prose, edit = f"the mood is {word}", f"give the picture {article_for(word)} {word} mood"
    return Cue(f"{word} mood", FEELING, valence, arousal, prose=prose, edit=edit, video=prose)


def _flat_distance(cue: Cue, emotion: NamedEmotion) -> float:
    return math.hypot(cue.valence - emotion.valence, cue.arousal - emotion.arousal)
