"""What Emotion Search shows on itself. nodes/web/search.js draws the `search` part."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import folder_paths

from ...core.comfy.graph import Json
from ...core.enrich import Enrichment
from ...core.scoring import images
from ...core.scoring.score import Score
from ...core.search.search import Attempt, Search, miss_note, next_attempt, showing_the_prompt

_SUBFOLDER = "epig_search"
_SIDE = 128  # of a thumbnail, in pixels


def thumbnail(pixels: Any) -> Json:
    """Save a small copy among the host's previews, and return its query for /view."""
    path = Path(folder_paths.get_temp_directory(), _SUBFOLDER, f"{uuid.uuid4().hex}.jpg")
    path.parent.mkdir(parents=True, exist_ok=True)
    images.thumbnail(pixels, _SIDE).save(path, quality=85)
    return {"filename": path.name, "subfolder": _SUBFOLDER, "type": "temp"}


def picture_record(attempt: Attempt, enrichment: Enrichment, seed: int | None, score: Score, preview: Json) -> Json:
    return {
        "try": attempt.number,
        "aim": attempt.aim.label,
        "intensity": attempt.intensity,
        "variation": attempt.variation,
        "seed": seed,
        "text": enrichment.enriched,
        "words": list(enrichment.descriptors),
        "valence": score.valence,
        "arousal": score.arousal,
        "clip_score": score.clip_score,
        "thumbnail": preview,
    }


def search_card(search: Search, records: Sequence[Json]) -> Json:
    """`records` are in the order of the search's candidates."""
    candidates, best, limits, made = search.candidates, search.best, search.limits, len(search.tries)
    showing = set(showing_the_prompt(candidates))
    tries = [
        record | {"distance": each.distance, "shows_prompt": each in showing, "kept": each == best}
        for record, each in zip(records, candidates, strict=True)
    ]
    is_missed = not next_attempt(search) and not search.is_on_target
    target = {"emotion": search.target.label, "valence": search.target.valence, "arousal": search.target.arousal}
    return {
        "search": {"target": target, "within": limits.within, "on_target": search.is_on_target, "tries": tries},
        "rows": [
            ["target", search.target.label],
            ["best", f"try {best.number} of {made}, {best.distance:.3f} from the target"],
        ],
        "notes": [miss_note(best.distance, limits.within, made)] if is_missed else [],
    }
