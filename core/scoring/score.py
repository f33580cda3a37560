"""Scores: what each image measures, and how far that is from what was asked for."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import EpigError
from ..emotion import EmotionLike, Target, as_target, axis_error
from ..look import Look, mean_look
from .models import DEFAULT_MODEL
from .scorers import DEFAULT_SCORER, SCORERS, Scorer, ScorerLike, scorer_named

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
    scorer: str = DEFAULT_SCORER
    model: str = DEFAULT_MODEL
    look: Look | None = None
    readings: tuple[tuple[str, float, float], ...] = ()  # (scorer, valence, arousal), if every scorer was asked for
    number: int | None = None  # on a node: its row in the scorer's table, which counts on through a list of batches

    def as_dict(self) -> dict[str, Any]:
        """The fields that have a value, flat and ready for JSON: `brightness` and `paper_valence` are keys too."""
        values = asdict(self)
        values |= values.pop("look") or {}
        for scorer, valence, arousal in values.pop("readings"):
            values |= {f"{scorer}_valence": valence, f"{scorer}_arousal": arousal}
        return {name: value for name, value in values.items() if value is not None}


def score(
    images: Any,
    prompt: str | None = None,
    emotion: EmotionLike | None = None,
    scorer: ScorerLike = DEFAULT_SCORER,
    model: str | None = None,
    *,
    device: str | None = None,
    weights: str | Path | None = None,
) -> tuple[Score, ...]:
    """Measure the valence and arousal of images, in their order.

    `images` is a path, a folder, a PIL image, an array or tensor with its channels last (floats from 0 to 1, or
    bytes), a batch of those, or any iterable of them. A `prompt` adds CLIPScore, and an `emotion` the errors.
    `scorer` is a name or a file from `epig fit`, and `model` a backbone in place of that scorer's own.
    `weights` is a folder to look in for the backbone before the hub. An unreadable image raises EpigError.
    """
    target = None if emotion is None else as_target(emotion)
    chosen = scorer_named(scorer)
    model = chosen.model_to_use(model)
    from .clip import load_clip

    return tuple(stream_scores(load_clip(model, weights, device), images, prompt, target, chosen))


def stream_scores(
    clip: "Clip",
    images: Any,
    prompt: str | None,
    target: Target | None,
    scorer: Scorer,
    *,
    every_scorer: bool = False,
    skip: Callable[[EpigError], None] | None = None,
) -> Iterator[Score]:
    """Yield each score as its batch is done. `every_scorer` adds the `readings`; `skip` takes unreadable files."""
    from .embed import embed_pictures
    from .images import pictures

    model = scorer.model_to_use(clip.model.name)
    if not isinstance(prompt, str | None):
        raise EpigError(f"The prompt is a {type(prompt).__name__}. Give one text, which all the images share.")
    prompt = prompt if prompt and prompt.strip() else None
    text = None if prompt is None else clip.embed_remembered((prompt,))[0]
    others = list(SCORERS.values()) if every_scorer else []
    views = {each.view for each in (scorer, *others)}
    for batch in embed_pictures(clip, pictures(images, skip), views, skip):
        readings = {
            each: each.read(clip, batch.embeddings[each.view], batch.looks).round(DIGITS).tolist()
            for each in {scorer, *others}
        }
        matched = batch.embeddings["centre" if scorer.view == "centre" else "frame"]  # with the prompt
        for row, name in enumerate(batch.names):
            valence, arousal = readings[scorer][row]
            measured = Score(
                name,
                valence,
                arousal,
                clip_score=None if text is None else round(float(matched[row] @ text), DIGITS),
                prompt=prompt,
                scorer=scorer.name,
                model=model,
                look=batch.looks[row],
                readings=tuple((each.name, readings[each][row][0], readings[each][row][1]) for each in others),
            )
            yield aimed_at(measured, target)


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
