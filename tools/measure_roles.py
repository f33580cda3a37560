"""Measure subject finding against the labels in tools/data, and check that every prompt stays intact.

python tools/measure_roles.py PROMPTS_FOLDER --half report --baseline en_core_web_sm

The folder holds .jsonl files with a `prompt` key. The exit status is 1 if a prompt is damaged.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import spacy
from epig import enrich_many
from epig.core.prompt.lists import class_of
from epig.core.prompt.reading import read_many
from labelled_prompts import Label, all_prompts, is_right, public_prompts

Answer = tuple[str | None, bool]


def root_rule(prompts: list[str], pipeline: str) -> Iterator[Answer]:
    """The first sentence's root, or the root's subject if it has one; animacy from the same classes."""
    for doc in spacy.load(pipeline).pipe(prompts):
        root = next(doc.sents).root
        head = next((child for child in root.children if child.dep_.startswith("nsubj")), root)
        yield head.text, class_of(head.lower_) in ("person", "name", "animal")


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
    half = [(prompt, label) for prompt, label in all_prompts(args.prompts) if label["half"] == args.half]
    prompts, labels = [prompt for prompt, _ in half], [label for _, label in half]
    readings = read_many(prompts, pipeline=args.pipeline)
    answers = {"EPIG": [(each.head_text, bool(each.subject and each.subject.animate)) for each in readings]}
    if args.baseline:
        answers["Root rule"] = list(root_rule(prompts, args.baseline))
    print_table(labels, answers)
    if not args.errors:
        return 1 if count_damaged(public_prompts(args.prompts)) else 0
    for prompt, label, (head, animate) in zip(prompts, labels, answers["EPIG"], strict=True):
        if not is_right(head, label) or animate != label["animate"]:
            print(f"{prompt[:150]!a}: {head!a} {animate}, labelled {label['heads']!a} {label['animate']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
