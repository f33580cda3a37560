"""Loads the small word lists that ship in this folder."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class NamedEmotion:
    name: str
    valence: float
    arousal: float
    dominance: float
    words: tuple[str, ...]  # adjectives typical of it; the first is another name for it
    phrases: tuple[str, ...]  # phrases typical of it


def records(name: str) -> list[dict[str, str]]:
    """The rows of a shipped CSV file."""
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def emotions() -> dict[str, NamedEmotion]:
    return {
        row["name"]: NamedEmotion(
            row["name"],
            float(row["valence"]),
            float(row["arousal"]),
            float(row["dominance"]),
            tuple(row["words"].split()),
            tuple(filter(None, row["phrases"].split("; "))),
        )
        for row in records("emotions.csv")
    }


def ruled_out() -> list[tuple[str, list[str]]]:
    """Cues that a prompt may hold ("night", "black_and_white"), each with what a descriptor must then not imply."""
    return [(cue, row["rules_out"].split()) for row in records("facts.csv") for cue in row["cues"].split()]


@cache
def _blocklist() -> tuple[frozenset[str], tuple[str, ...]]:
    lines = (FOLDER / "blocked.txt").read_text(encoding="utf-8").splitlines()
    entries = [" ".join(re.findall(r"[\w*]+", line.partition("#")[0])) for line in lines]
    return frozenset(filter(None, entries)), tuple(entry[:-1] for entry in entries if entry.endswith("*"))


def is_blocked(text: str) -> bool:
    """Whether the text holds a sexual word, a slur or a word for self-harm, however it is hyphenated."""
    whole, prefixes = _blocklist()
    words = re.findall(r"[^\W_]+", text.casefold())
    runs = (words[start : start + size] for start in range(len(words)) for size in (1, 2, 3))
    forms = {joint.join(run) for run in runs for joint in (" ", "")}
    return any(form in whole or form.startswith(prefixes) for form in forms)


@cache
def expressions() -> tuple[tuple[str, ...], ...]:
    """Facial expressions that prompts also name by noun or verb: ("smiling", "smile", "smiles")."""
    return tuple(tuple(row.values()) for row in records("expressions.csv"))
