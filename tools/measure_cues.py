"""Counts what `visual` writes over the public prompts: faces, real tags, and how often one cue comes back.

python tools/measure_cues.py PROMPTS_FOLDER danbooru-tags.csv
"""

import argparse
import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from epig.core.emotion import Target, as_target
from epig.core.prompt.reading import Reading, read_many
from epig.core.selection.select import select
from epig.core.selection.stated import stated_in
from epig.core.settings import Settings
from epig.core.writing.augment import Enrichment, augment
from epig.lexicon.cues import library, opposites
from epig.lexicon.emotions import emotions
from labelled_prompts import all_prompts

EMOTIONS = ("joy", "calm", "sadness", "anxiety", "anger", "fear", "awe", "disgust")


def enriched(reading: Reading, target: Target, settings: Settings) -> Enrichment:
    return augment(reading, select(reading, target, settings), settings)


def count_faces(readings: Sequence[Reading]) -> None:
    """The prompts are those whose subject is labelled as a person or an animal."""
    outcomes: Counter[str] = Counter()
    for at, reading in enumerate(readings):
        result = enriched(reading, as_target(EMOTIONS[at % len(EMOTIONS)]), Settings())
        stated = stated_in(reading, None)
        if any(cue.channel == "face" for cue in result.cues):
            outcomes["a face cue"] += 1
        elif not {"no face", "lifeless"}.isdisjoint(stated.facts_for(reading, reading.subject)):
            outcomes["none: the face is hidden, or the creature has none"] += 1
        elif any(feeling.channel in ("face", "feeling") for feeling in stated.feelings):
            outcomes["none: the prompt states an expression or a feeling"] += 1
        else:
            outcomes["none: missed"] += 1
    print(f"{len(readings):,} prompts about a person or an animal:", dict(outcomes.most_common()))
    directed = outcomes["a face cue"]
    print(f"A face cue where one is due: {directed / (directed + outcomes['none: missed']):.1%}")


def count_tags(path: Path) -> None:
    """Every tag that can be inserted stands in the pack's data, so all of them are checked."""
    with path.open(encoding="utf-8", newline="") as file:
        real = {spelling for tag, *_ in csv.reader(file) for spelling in (tag, tag.replace("_", " "))}
    ours = {tag for each in (*library(), *opposites()) for tag in each.tags}
    ours |= {tag for emotion in emotions().values() for tag in emotion.tags}
    print(f"{len(ours & real)} of {len(ours)} tags are real. Not real: {sorted(ours - real)}")


def count_repeats(readings: Sequence[Reading]) -> None:
    for emotion in EMOTIONS:
        results = (enriched(reading, as_target(emotion), Settings()) for reading in readings)
        uses = Counter(cue.text for result in results for cue in result.cues if cue.channel != "feeling")
        text, count = uses.most_common(1)[0]
        print(f"{emotion}: {len(uses)} wordings; the commonest, {text!r}, is in {count / len(readings):.0%} of prompts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("tags", type=Path, help="a CSV whose first column holds Danbooru's tags")
    args = parser.parse_args()
    public = [(prompt, label) for prompt, label in all_prompts(args.prompts) if "sha256" in label]
    readings = read_many([prompt for prompt, _ in public])
    count_faces([reading for reading, (_, label) in zip(readings, public, strict=True) if label["animate"]])
    count_tags(args.tags)
    count_repeats(readings)


if __name__ == "__main__":
    main()
