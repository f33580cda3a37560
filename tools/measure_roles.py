"""Measure subject finding against the labels in tools/data, and check that every prompt stays intact.

python tools/measure_roles.py PROMPTS_FOLDER --half report --baseline en_core_web_sm

The folder holds .jsonl files with a `prompt` key. The exit status is 1 if a prompt is damaged.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from epig.core.prompt.nouns import ANIMATE, word_class
from epig.core.prompt.roles import decompose_many

DATA = Path(__file__).parent / "data"
Label = dict[str, Any]
Answer = tuple[str | None, bool]


def read_jsonl(path: Path) -> list[Label]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_prompts(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("*.jsonl")):
        yield from ((path.stem, row["prompt"]) for row in read_jsonl(path))


def read_labels() -> list[Label]:
    return [label for path in sorted(DATA.glob("*.jsonl")) for label in read_jsonl(path)]


def digest(prompt: str) -> str:
    return hashlib.sha256(prompt.encode("utf-8")).hexdigest()[:16]


def is_right(head: str | None, label: Label) -> bool:
    """A head of several parts ("ocasio - cortez", "__animals__") is right if its last part is."""
    if head is None:
        return not label["heads"]
    return not {head.lower(), *re.findall(r"[^\W_]+", head.lower())[-1:]}.isdisjoint(label["heads"])


def root_rule(prompts: list[str], pipeline: str) -> Iterator[Answer]:
    """The first sentence's root, or the root's subject if it has one; animacy from the same classes."""
    for doc in spacy.load(pipeline).pipe(prompts):
        root = next(doc.sents).root
        head = next((child for child in root.children if child.dep_.startswith("nsubj")), root)
        yield head.text, word_class(head.lower_) in ANIMATE


def print_table(labels: list[Label], answers: dict[str, list[Answer]]) -> None:
    sources = list(dict.fromkeys(label["source"] for label in labels))
    groups = {"all public prompts": set(sources) - {"tag-prompts", "written-prompts"}} | {
        source: {source} for source in sources
    }
    print("| Prompts | Count |", *(f"{name}: noun | {name}: animacy |" for name in answers))
    print("|---" * (2 + 2 * len(answers)) + "|")
    for title, members in groups.items():
        rows = [at for at, label in enumerate(labels) if label["source"] in members]
        if not rows:
            continue
        cells = []
        for found in answers.values():
            cells.append(sum(is_right(found[at][0], labels[at]) for at in rows))
            cells.append(sum(found[at][1] == labels[at]["animate"] for at in rows))
        print(f"| {title} | {len(rows)} |", *(f"{cell / len(rows):.1%} |" for cell in cells))


def is_intact(prompt: str, enriched: str) -> bool:
    """Whether each of the prompt's words and marks is still there, whole and in order."""

    def pieces(text: str) -> list[str]:
        return re.findall(r"\w+|[^\w]", re.sub(r"\b([Aa])[Nn]\b", r"\1", text))

    remaining = iter(pieces(enriched))
    return all(piece in remaining for piece in pieces(prompt))


def count_damaged(prompts: list[str]) -> int:
    from epig.core.enrich import enrich_many

    emotions = ("joy", "calm", "sadness", "anxiety")
    damaged = 0
    for strategy in ("visual", "paper"):
        pairs = [(prompt, emotions[at % 4]) for at, prompt in enumerate(prompts)]
        for result in enrich_many(pairs, strategy=strategy):
            if not is_intact(result.prompt, result.enriched):
                damaged += 1
                print(f"damaged: {result.prompt!a} -> {result.enriched!a}")
    print(f"\n{len(prompts)} prompts enriched by both strategies, {damaged} damaged")
    return damaged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--half", choices=("tune", "validation", "report"), default="tune")
    parser.add_argument("--baseline", help="a spaCy pipeline for the root rule")
    parser.add_argument("--pipeline", default="", help="a spaCy pipeline in place of the shipped one")
    parser.add_argument("--errors", action="store_true", help="list the mistakes, and skip the check for damage")
    args = parser.parse_args()
    by_hash = {digest(prompt): prompt for _, prompt in read_prompts(args.prompts)}
    half = [label for label in read_labels() if label["half"] == args.half]
    labels = [label for label in half if "prompt" in label or label["sha256"] in by_hash]
    if len(labels) < len(half):
        print(f"{len(half) - len(labels)} labelled prompts are not in {args.prompts}", file=sys.stderr)
    prompts = [label["prompt"] if "prompt" in label else by_hash[label["sha256"]] for label in labels]
    answers = {"EPIG": [(roles.head, roles.animate) for roles in decompose_many(prompts, args.pipeline)]}
    if args.baseline:
        answers["Root rule"] = list(root_rule(prompts, args.baseline))
    print_table(labels, answers)
    if not args.errors:
        return 1 if count_damaged(list(by_hash.values())) else 0
    for prompt, label, (head, animate) in zip(prompts, labels, answers["EPIG"], strict=True):
        if not is_right(head, label) or animate != label["animate"]:
            print(f"{prompt[:150]!a}: {head!a} {animate}, labelled {label['heads']!a} {label['animate']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
