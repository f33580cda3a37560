"""Writes cues as whole sentences: after the sentence of the character that they are about, and at the end.

prose   She looks sad, with teary downcast eyes. The light is weak and gray, and the colors are drained.
edit    Make the woman look sad, with teary downcast eyes. Make the light weak and gray. Keep her identity, ...
video   She looks sad: her eyes drop and fill with tears. The light slowly fades as the camera draws back.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...lexicon.cues import FEELING, Cue, inflect
from ..prompt import placement
from ..prompt.editing import Edit, Inserted
from ..prompt.instruction import UNNAMED
from ..prompt.phrases import Phrase
from ..prompt.reading import Reading
from ..selection.choice import Pick
from .keywords import Pieces, capitalised
from .pronouns import Mention, mention_of

_KEEPS = ("keep", "keeping", "preserve", "preserving", "maintain", "maintaining", "unchanged", "leave", "leaving")
_ACTIONS = ("crying", "sobbing", "laughing", "chuckling", "dozing", "daydreaming", "grieving", "gloating", "seething")
_OF_A_THING = re.compile(r"It(?: is| has| was|['’]s|s)\b")
_THEIR = re.compile(r"\btheir\b")


def sentence_edits(reading: Reading, picks: Sequence[Pick], dialect: str) -> list[Edit]:
    by_character: dict[Phrase, list[Pick]] = defaultdict(list)
    for pick in picks:
        if pick.about and pick.about.animate:
            by_character[pick.about].append(pick)
    scene = [pick for pick in picks if not (pick.about and pick.about.animate)]

    end = placement.end_of_sentences(reading)
    by_offset: dict[int | None, list[Pieces]] = defaultdict(list)
    for character, own in by_character.items():
        mention = mention_of(reading, character, among_others=len(by_character) > 1)
        if dialect == "edit":
            by_offset[end] += _order_for(character, mention, own, reading)
        else:
            # A change follows from all that happens in the clip.
            offset = None if any(pick.at_start for pick in own) else _after_introduction(reading, character)
            by_offset[end if offset is None else offset] += _sentences_about(character, mention, own, dialect)
    by_offset[end] += _scene_sentences(scene, dialect)
    if dialect == "edit" and picks:
        by_offset[end] += _what_to_keep(reading, list(by_character))
    return [_paragraph(reading, offset, sentences) for offset, sentences in by_offset.items() if sentences]


def _after_introduction(reading: Reading, character: Phrase) -> int | None:
    """After the character's sentence, and any that lean on it: "She holds a pumpkin. It is as large as she is"."""
    at = (character.company[-1] if character.company else character).head
    following = reading.sentence_of(at).stop
    wall = reading.syntax.wall_after(reading.words[at].end)
    while character.kind != "animal" and following < len(reading.words) and reading.words[following].end <= wall:
        if not _OF_A_THING.match(reading.prompt, reading.words[following].start):
            break
        at, following = following, reading.sentence_of(following).stop
    return placement.after_sentence(reading, at)


def _sentences_about(character: Phrase, mention: Mention, picks: list[Pick], dialect: str) -> Iterator[Pieces]:
    feeling, face, body = (_cue(picks, channel) for channel in (FEELING, "face", "body"))
    first_feeling, first_face = _cue(picks, FEELING, at_start=True), _cue(picks, "face", at_start=True)
    # Without a pronoun, "the mouth opens and the eyebrows rise" would belong to nobody.
    moves = dialect == "video" and bool(mention.pronoun)
    movement = face.video if face and moves else ""
    still_face = None if movement else face
    sentence: Pieces = ()
    if (first_feeling or first_face) and feeling:
        before, after = (
            _looks(first_feeling, first_face, character),
            _looks(feeling, still_face, character, is_later=True),
        )
        sentence = (f"at first {mention.subject} ", *before, ", then ", *after)
    elif feeling or still_face:
        sentence = (f"{mention.subject} ", *_looks(feeling, still_face, character))
    if face and movement:
        clause = _clause(face, movement, character, mention, is_named=bool(sentence))
        sentence = (*sentence, ": ", clause) if sentence else (clause,)
    if sentence:
        yield sentence
    if body and (mention.pronoun or dialect != "video"):
        wording = (body.video if dialect == "video" else "") or body.prose or f"their pose shows {body.phrase}"
        yield (_clause(body, wording, character, mention, is_named=bool(sentence and mention.pronoun)),)


def _cue(picks: Sequence[Pick], channel: str, at_start: bool = False) -> Cue | None:
    return next((pick.cue for pick in picks if pick.cue.channel == channel and pick.at_start == at_start), None)


def _looks(feeling: Cue | None, face: Cue | None, character: Phrase, is_later: bool = False) -> Pieces:
    """ "looks sad, with teary eyes", "is crying" or "has teary eyes"."""
    plural = character.plural
    shown = (Inserted(inflect(face.phrase, plural), "face"),) if face else ()
    if feeling is None:
        return ("have " if plural else "has ", *shown)
    verb = "look" if plural else "looks"
    if feeling.name in _ACTIONS:
        verb = ("start" if plural else "starts") if is_later else ("are" if plural else "is")
    return (f"{verb} ", Inserted(feeling.name, FEELING), *((", with ", *shown) if face else ()))


def _clause(cue: Cue, wording: str, character: Phrase, mention: Mention, is_named: bool) -> Inserted:
    """Without a pronoun, the character is named once: "the courier's brows lower and the jaw sets"."""
    later = mention.pronoun or "the"
    text = _THEIR.sub(lambda _: later if is_named else mention.possessive, inflect(wording, character.plural), count=1)
    return Inserted(_THEIR.sub(later, text), cue.channel)


def _order_for(character: Phrase, mention: Mention, picks: list[Pick], reading: Reading) -> Iterator[Pieces]:
    feeling, face = _cue(picks, FEELING), _cue(picks, "face")
    whom = mention.name if reading.words else "any person in the picture"
    shown = (Inserted(inflect(face.phrase, character.plural), "face"),) if face else ()
    if feeling:
        opening = f"show {whom} " if feeling.name in _ACTIONS else f"make {whom} look "
        yield (opening, Inserted(feeling.name, FEELING), *((", with ", *shown) if face else ()))
    elif face:
        yield (f"give {whom} ", *shown)


def _scene_sentences(picks: list[Pick], dialect: str) -> Iterator[Pieces]:
    """Two clauses a sentence. The mood opens the first: "The mood is somber: the light is weak, and ..."."""
    moods = [pick.cue for pick in picks if pick.cue.channel == FEELING and pick.cue.prose]
    clauses = [Inserted(_scene_wording(pick.cue, dialect), pick.cue.channel) for pick in picks if pick.cue not in moods]
    clauses.sort(key=lambda clause: clause.channel == "camera")
    sentences = [_paired(*clauses[at : at + 2]) for at in range(0, len(clauses), 2)]
    if moods:
        named: Pieces = (Inserted(getattr(moods[0], dialect), FEELING),)
        if len(moods) == 2:
            start, end = (Inserted(cue.name.removesuffix(" mood"), FEELING) for cue in moods)
            named = ("the mood shifts from ", start, " to ", end)
        sentences[:1] = [(*named, ": ", *sentences[0]) if sentences else named]
    yield from sentences


def _paired(first: Inserted, second: Inserted | None = None) -> Pieces:
    """One sentence, in which "make" and "slowly" are said once."""
    if second is None:
        return (first,)
    if first.text.startswith("make the ") and second.text.startswith("make the "):
        return (first, ", and ", replace(second, text=second.text.removeprefix("make ")))
    if "slowly" in first.text:
        second = replace(second, text=second.text.replace(" slowly", ""))
    return (first, " as " if second.text.startswith("the camera") else ", and ", second)


def _scene_wording(cue: Cue, dialect: str) -> str:
    if dialect == "edit":
        return cue.edit or f"add {cue.name}"
    return (cue.video if dialect == "video" else "") or cue.prose or f"the scene has {cue.name}"


def _what_to_keep(reading: Reading, characters: list[Phrase]) -> Iterator[Pieces]:
    """An instruction of the artist's own may change a pose or the composition, so it gets no word against that."""
    if any(word.lower in _KEEPS for word in reading.words):
        return
    is_a_description = reading.words and reading.words[0].tag in ("DT", "CD")
    if reading.dialect == "edit" or (reading.words and not is_a_description):
        yield ("keep everything else unchanged",)
    elif len(characters) > 1 or (characters and characters[0].plural):
        yield ("keep their identities, poses and the composition unchanged",)
    elif characters and characters[0].head != UNNAMED:
        yield (f"keep {mention_of(reading, characters[0]).possessive} identity, pose and the composition unchanged",)
    else:
        yield ("keep the subject and the composition unchanged",)


def _paragraph(reading: Reading, offset: int | None, sentences: list[Pieces]) -> Edit:
    """With no offset, the sentences open the prompt."""
    pieces: list[str | Inserted] = []
    for first, *rest in sentences:
        first = capitalised(first) if isinstance(first, str) else replace(first, text=capitalised(first.text))
        pieces += [" ", first, *rest, "."]
    if offset is None:
        start = placement.scene_start(reading)
        rest_of_prompt = reading.prompt[start:].lstrip()
        after = "" if not rest_of_prompt else " " if reading.words and rest_of_prompt[0] != "#" else "\n"
        return Edit(start, start, (*pieces[1:], after))
    has_stop = reading.prompt[:offset].rstrip("\\\"'”’)")[-1:] in tuple(".!?…。")
    is_followed = reading.prompt[offset : offset + 1] in (",", ";")  # a list's last comma stays after the last sentence
    return Edit(offset, offset, ("" if has_stop else ".", *pieces[: -1 if is_followed else None]))
