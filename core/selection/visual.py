"""The visual strategy: name the feeling once, then show it, as an art director would.

Each character who feels it gets a face. The other cues go round the channels that the artist has left open, one for
each, and then round their further aspects.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...lexicon.cues import CHANNELS, FEELING, Cue
from ...lexicon.emotions import emotions, spellings
from ..emotion import Target
from ..prompt.instruction import UNNAMED, edited_characters
from ..prompt.phrases import Phrase
from ..settings import Settings
from .aim import Aim, aim_at, targets_by_character
from .choice import Choices, Pick
from .clashes import opposes
from .naming import mood_cue, name_for_character, name_for_scene
from .negative import negative_cues
from .request import Request
from .shortlist import Shortlister

CYCLE = 32  # so many variations in a row are each unlike all those before
RETRIES = 8
ENOUGH = 2  # with fewer cues than this, a make-weight is better than none
Slot = tuple[str, tuple[str, ...]]  # a channel, and the aspects that may fill it
# Emotions that are about power or scale, which the camera shows better than colour does
_CAMERA_LED = ("anger", "fear", "anxiety", "triumph", "determination", "awe", "loneliness", "surprise")
_FIRST_ASPECTS = {"atmosphere": ("", "sky", "water", "air"), "camera": ("", "shapes")}
_FURTHER_ASPECTS = (
    ("light", "shadows"),
    ("colour", "contrast"),
    *(("atmosphere", aspect) for aspect in ("sky", "water", "air")),
)
_ABOUT_A_CHARACTER = ("face", "body")


def choose(request: Request) -> Choices:
    cycle, last_turn = divmod(request.settings.variation, CYCLE)
    subject = request.reading.subject
    noun = request.reading.words[subject.head].lower if subject else ""
    used_before: Counter[Cue] = Counter()
    earlier: set[frozenset[Cue]] = set()
    for turn in range(last_turn + 1):
        for attempt in range(RETRIES):
            # The seed leaves the rest of the prompt out, so that rewording it does not reshuffle the cues.
            director = _directed(request, f"{noun} {cycle} {turn} {attempt}", used_before, turn + cycle)
            chosen = frozenset(pick.cue for pick in director.picks)
            if chosen not in earlier:
                break
        earlier.add(chosen)
        used_before.update(chosen)
    negative = negative_cues(request, director.picks, director.open_channels)
    return Choices(tuple(director.picks), negative, tuple(director.notes()))


def _directed(request: Request, seed: str, used_before: Counter[Cue], turn: int) -> "_Director":
    """A kept cue takes the place that offers it as an alternative. One that no place offers goes in first."""
    forced: set[str] = set()
    while True:
        director = _Director(Shortlister(request, seed, used_before), turn, forced)
        director.direct()
        if not director.wanted:
            return director
        forced |= director.wanted


class _Director:
    """One pass of choosing."""

    def __init__(self, shortlister: Shortlister, turn: int, forced: set[str]) -> None:
        self.shortlister, self.request, self.turn = shortlister, shortlister.request, turn
        request = self.request
        self.picks: list[Pick] = []
        self.forced = [cue for cue in request.kept if cue.name in forced]
        self.wanted = {cue.name for cue in request.kept} - forced  # until a place takes them
        self.aim = self._aim(request.target)
        shortlister.seed += self.aim.emotion.name
        self.feeling = self._who_feels_what()
        self.lead = next(iter(self.feeling), request.reading.subject)
        closed = request.stated.decided | ({"camera", "body", "atmosphere"} if request.dialect == "edit" else set())
        self.open_channels = [each for each in request.settings.channels or CHANNELS if each not in closed]

    def direct(self) -> None:
        for cue in self.forced:
            self._add(self._kept(cue))
        self._name_the_feeling()
        for character, target in self.feeling.items():
            self._give_face(character, target)
        self._fill(self.request.settings.k, many=self._wants_many())
        self._fill(min(self.request.settings.k, ENOUGH), many=True)

    def _fill(self, count: int, many: bool) -> None:
        slots = self._slots(many)
        while self._count() < count and (slot := next(slots, None)):
            channel, aspects = slot
            if not any(pick.cue.channel == channel and pick.cue.aspect in aspects for pick in self.picks):
                self._choose(channel, self.aim, self.lead, aspects)

    def notes(self) -> Iterator[str]:
        request = self.request
        if self._count() < request.settings.k:
            wanted = request.settings.channels or CHANNELS
            theirs = [channel for channel in wanted if channel in request.stated.decided]
            why = f" The prompt has decided: {', '.join(theirs)}." if theirs else ""
            yield f"Only {self._count()} of {request.settings.k} cues fit.{why}"
        if request.dialect != "video" and any(each.start for each in (request.target, *self.feeling.values())):
            yield "Only the video dialect can show a change, so the emotion that it ends in is used."

    def _aim(self, target: Target, character: Phrase | None = None) -> Aim:
        aim = aim_at(target.cast[0][1] if target.cast else target, self.request.settings.intensity)
        facts = self.request.facts_for(character) if character else frozenset()
        # An eagle inspires awe and a monster fear, unless the artist has named them as feeling it.
        is_wild = "monster" in facts or ("animal" in facts and "pet" not in facts)
        if self.request.target.cast or not is_wild:
            return aim
        if aim.emotion.name == "awe":
            return replace(aim, emotion=emotions()["grandeur"])
        is_feared = "monster" in facts and aim.emotion.scene_of in ("fear", "dread")
        return replace(aim, emotion=emotions()["malice"]) if is_feared else aim

    def _who_feels_what(self) -> dict[Phrase, Target]:
        request = self.request
        if request.dialect == "edit" and not request.target.cast:
            return dict.fromkeys(edited_characters(request.reading), request.target)
        feeling = targets_by_character(request.reading, request.target)
        feeling = {each: target for each, target in feeling.items() if "lifeless" not in request.facts_for(each)}
        if len({each.kind for each in feeling}) == 1 and len(feeling) > 1 and not request.target.cast:
            first = next(iter(feeling))  # "a man and a woman" share one word and one face
            return {replace(first, plural=True, gender="", company=tuple(feeling)): request.target}
        return {each: target for each, target in feeling.items() if each.animate}

    def _kept(self, cue: Cue) -> Pick:
        if cue.name.endswith(" mood"):
            return Pick(mood_cue(cue.name.removesuffix(" mood"), cue.valence, cue.arousal), is_kept=True)
        if cue.channel == FEELING and self.lead:
            return Pick(cue, "subject", self.lead, is_kept=cue.name not in spellings())
        return Pick(cue, about=self.lead if cue.channel in _ABOUT_A_CHARACTER and self.feeling else None, is_kept=True)

    def _name_the_feeling(self) -> None:
        if any(cue.name.removesuffix(" mood") in spellings() for cue in self.forced):
            return
        is_named = False
        for character, target in self.feeling.items():
            own = [each for each in self.request.stated.feelings if self._is_about(each.about, character)]
            if any(opposes(each, target) for each in own) or not self._can_show(character, target):
                continue
            is_named = True
            face_of = self._aim(target, character).emotion.face_of
            said = [emotions()[each.emotion].face_of for each in own if each.channel == "feeling"]
            is_said = face_of in said or (bool(said) and any(each.channel == "face" for each in own))
            is_unseen = self.request.dialect == "tags" and "no face" in self.request.facts_for(character)
            if (target.start or not is_said) and not is_unseen:  # a tag for a feeling would turn the face to us
                self._name(character, target)
        moods = (each for each in self.request.stated.feelings if each.channel == "mood")
        is_stated = any(each.emotion == self.aim.emotion.scene_of for each in moods) and not self.request.target.start
        if not is_named and not is_stated:
            self._name(None, self.request.target)

    def _name(self, character: Phrase | None, target: Target) -> None:
        moments = [(target.start, True)] if target.start and self.request.dialect == "video" else []
        for moment, at_start in [*moments, (target, False)]:
            shortlister, aim = self._for(character), self._aim(moment, character)
            pick = name_for_character(shortlister, aim, character) if character else name_for_scene(shortlister, aim)
            self._add(pick and replace(pick, at_start=at_start))

    def _can_show(self, character: Phrase, target: Target) -> bool:
        """A sleeper is not furious, and a jellyfish is not smug."""
        facts = self.request.facts_for(character)
        return not ("asleep" in facts and target.arousal > 0.6) and "expressionless" not in facts

    def _give_face(self, character: Phrase, target: Target) -> None:
        feelings = [each for each in self.request.stated.feelings if self._is_about(each.about, character)]
        is_theirs = any(each.channel == "face" or opposes(each, target) for each in feelings)
        has_one = any(pick.cue.channel == "face" and pick.about == character for pick in self.picks)
        if "face" not in self.open_channels or has_one or "no face" in self.request.facts_for(character):
            return
        is_change = target.start is not None and self.request.dialect == "video"
        if target.start and is_change and not feelings:
            self._choose("face", self._aim(target.start, character), character, at_start=True)
        if is_change or not is_theirs:
            self._choose("face", self._aim(target, character), character)

    def _is_about(self, about: Phrase | None, character: Phrase) -> bool:
        return about == character or about in character.company or (about is None and character.head == UNNAMED)

    def _slots(self, many: bool) -> Iterator[Slot]:
        """The channels in the order in which they are filled, each with the aspects that it may take."""
        request, facts = self.request, self.request.facts_for(self.lead)
        has_face = any(pick.cue.channel == "face" for pick in self.picks)
        framing = ["camera", "colour"] if self.aim.emotion.scene_of in _CAMERA_LED else ["colour", "camera"]
        if request.target.look or request.dialect == "edit" or "flat" in facts:
            order = ["light", "colour", "camera", "body", "atmosphere"]
        elif self.feeling:
            order = ["light", *framing, "body", "atmosphere"] if has_face else ["body", "light", *framing, "atmosphere"]
        else:
            order = ["light", "atmosphere", *framing] if "scene" in facts else ["light", *framing, "atmosphere"]
        unfit = {"body": not self._body_may_show(), "atmosphere": not ("place" in facts or many)}
        order = [channel for channel in order if channel in self.open_channels and not unfit.get(channel)]
        if "coloured" in facts and not request.target.look:  # a palette would pull at the artist's own colours
            order.sort(key=lambda channel: channel == "colour")
        if len(order) > 2 and not request.target.look:  # each variation gives another channel its turn
            shift = self.turn % (len(order) - 1)
            order = [order[0], *order[1 + shift :], *order[1 : 1 + shift]]
        further = () if request.dialect == "edit" else _FURTHER_ASPECTS if many else _FURTHER_ASPECTS[:1]
        yield from ((channel, _FIRST_ASPECTS.get(channel, ("",))) for channel in order)
        yield from ((channel, (aspect,)) for channel, aspect in further if channel in self.open_channels)
        if self._wants_many() and "atmosphere" in self.open_channels:  # they change the set, so only when asked for
            yield "atmosphere", ("surfaces",)

    def _wants_many(self) -> bool:
        """Otherwise fewer cues are better than make-weights."""
        return self.request.settings.k > Settings.k or bool(self.request.settings.channels)

    def _body_may_show(self) -> bool:
        if not self.feeling or self.lead is None or not self._can_show(self.lead, self.feeling[self.lead]):
            return False
        own = (each for each in self.request.stated.feelings if self._is_about(each.about, self.lead))
        return not any(opposes(each, self.feeling[self.lead]) for each in own)

    def _choose(
        self, channel: str, aim: Aim, about: Phrase | None, aspects: tuple[str, ...] = ("",), at_start: bool = False
    ) -> None:
        is_personal = channel in _ABOUT_A_CHARACTER
        if cues := self._for(about if is_personal else None).best(channel, aim, about, aspects):
            self._add(Pick(cues[0], "phrase", about if is_personal else None, at_start, alternatives=tuple(cues[1:])))

    def _for(self, character: Phrase | None) -> Shortlister:
        """A second character may be described in the words of the first."""
        if character is None or character == self.lead:
            return self.shortlister
        return Shortlister(self.request, f"{self.shortlister.seed} {character.head}", self.shortlister.used_before)

    def _add(self, pick: Pick | None) -> None:
        if not pick:
            return
        offered = (pick.cue, *pick.alternatives) if self.wanted else ()
        if kept := next((cue for cue in offered if cue.name in self.wanted), None):
            self.wanted.remove(kept.name)
            pick = replace(pick, cue=kept, alternatives=tuple(cue for cue in offered if cue is not kept))
        self.picks.append(pick)
        self.shortlister.take(pick.cue, is_passing=pick.at_start)

    def _count(self) -> int:
        """The word that names the feeling comes on top of k, and so does the face that a clip starts with."""
        return sum((pick.cue.channel != FEELING or pick.is_kept) and not pick.at_start for pick in self.picks)
