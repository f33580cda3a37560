"""Scores: what each image measures, and how far that is from what was asked for."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import EpigError
from ..emotion import EmotionLike, Target, as_target, axis_error
from ..look import Look, mean_look
from .models import DEFAULT_MODEL, check_scorer, model_named

if TYPE_CHECKING:
    from .clip import Clip

DIGITS = 4


@dataclass(frozen=True)
class Score:
    """One image's measured emotion, from 0 to 1 on each axis. What was not asked for is None."""

    image: str | int  # the file's path, or else the image's position from 0
    valence: float
    arousal: float
    clip_score: float | None = None  # the cosine between the image and the prompt
    valence_error: float | None = None  # absolute, from the target
    arousal_error: float | None = None
    prompt: str | None = None
    emotion: str | None = None  # the target's label
    target_valence: float | None = None
    target_arousal: float | None = None
    scorer: str = "calibrated"
    model: str = DEFAULT_MODEL
    # Each scorer's reading, if both were asked for.
    paper_valence: float | None = None
    paper_arousal: float | None = None
    calibrated_valence: float | None = None
    calibrated_arousal: float | None = None
    look: Look | None = None

    def as_dict(self) -> dict[str, Any]:
        """The fields that have a value, ready for JSON. The look's four measures stand beside the others."""
        values = asdict(self)
        values |= values.pop("look") or {}
        return {name: value for name, value in values.items() if value is not None}


def score(
    images: Any,
    prompt: str | None = None,
    emotion: EmotionLike | None = None,
    scorer: str = "calibrated",
    model: str = DEFAULT_MODEL,
    *,
    device: str | None = None,
    weights: str | Path | None = None,
) -> tuple[Score, ...]:
    """Measure the valence and arousal of images, in their order.

    `images` is a path, a folder, a PIL image, an array or tensor with its channels last (floats from 0 to 1, or
    bytes), a batch of those, or any iterable of them. A `prompt` adds CLIPScore, and an `emotion` the errors.
    `weights` is a folder to look in for CLIP before the hub. An unreadable image raises EpigError.
    """
    target = None if emotion is None else as_target(emotion)
    check_scorer(scorer)
    model_named(model)
    from .clip import load_clip

    return tuple(stream_scores(load_clip(model, weights, device), images, prompt, target, scorer))


def stream_scores(
    clip: "Clip",
    images: Any,
    prompt: str | None,
    target: Target | None,
    scorer: str,
    *,
    both: bool = False,
    skip: Callable[[EpigError], None] | None = None,
) -> Iterator[Score]:
    """Yield each score as its batch is done. `both` adds each scorer's reading; `skip` takes unreadable files."""
    from .embed import embed_pictures
    from .images import pictures
    from .readout import load_head, paper_read_out

    check_scorer(scorer)
    if not isinstance(prompt, str | None):
        raise EpigError(f"The prompt is a {type(prompt).__name__}. Give one text, which all the images share.")
    prompt = prompt if prompt and prompt.strip() else None
    text = None if prompt is None else clip.embed_prompt(prompt)
    exact = both or scorer == "paper"
    for names, embeddings, looks in embed_pictures(clip, pictures(images, skip), exact, skip):
        readings = {"calibrated": load_head(clip.model.name).pictures(embeddings).round(DIGITS).tolist()}
        if exact:
            readings["paper"] = paper_read_out(embeddings, clip.anchors).round(DIGITS).tolist()
        for row, name in enumerate(names):
            valence, arousal = readings[scorer][row]
            more: dict[str, Any] = {"look": looks[row]}
            if text is not None:
                more.update(prompt=prompt, clip_score=round(float(embeddings[row] @ text), DIGITS))
            for kind in readings if both else ():
                more[f"{kind}_valence"], more[f"{kind}_arousal"] = readings[kind][row]
            yield aimed_at(Score(name, valence, arousal, scorer=scorer, model=clip.model.name, **more), target)


def aimed_at(measured: Score, target: Target | None) -> Score:
    """The score with its errors taken from this target, if there is one."""
    if target is None:
        return measured
    return replace(
        measured,
        emotion=target.label,
        target_valence=target.valence,
        target_arousal=target.arousal,
        valence_error=axis_error(measured.valence, target.valence),
        arousal_error=axis_error(measured.arousal, target.arousal),
    )


def measured_emotion(scores: tuple[Score, ...]) -> Target:
    """The mean of the scores and of their looks, as a target for other pictures."""
    if not scores:
        raise EpigError("There are no images to score. Connect a batch of at least one.")
    valence = sum(each.valence for each in scores) / len(scores)
    arousal = sum(each.arousal for each in scores) / len(scores)
    looks = [each.look for each in scores if each.look]
    return Target(round(valence, DIGITS), round(arousal, DIGITS), look=mean_look(looks) if looks else None)
