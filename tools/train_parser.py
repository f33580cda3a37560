"""Train the shipped spaCy tagger and parser on prompts labelled by en_core_web_trf.

python tools/train_parser.py PROMPTS_FOLDER --teacher en_core_web_trf --cache labels.jsonl

The folder holds .jsonl files with a `prompt` key. The teacher needs spacy-curated-transformers<1.
Prompts whose subject labels are in the "report" or "validation" half are left out.
"""

import argparse
import json
import random
import re
import shutil
import string
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import spacy
from epig.core.prompt.description import describe
from epig.core.prompt.lists import DATA
from epig.core.prompt.syntax import read_syntax
from epig.lexicon.wordnet import word_lists
from labelled_prompts import all_prompts
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

WIDTH = 64
LONGEST = 120  # tokens of a prompt that are learnt from
ENCODER = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": WIDTH,
        "attrs": ["NORM", "SUFFIX", "SHAPE"],
        "rows": [12000, 1500, 200],
        "include_static_vectors": False,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": WIDTH,
        "depth": 3,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH, "upstream": "*"}
TAGGER = {"@architectures": "spacy.Tagger.v2", "tok2vec": LISTENER}
PARSER = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "extra_state_tokens": False,
    "hidden_width": 48,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": LISTENER,
}
MARKS = r"""[,;:!?()"“”‘’'~*/&—–…，。、；•]"""
NUMBER_OR_ABBREVIATION = re.compile(r"(?:\d+(?:[.,:/]\d+)+|(?:[a-z]\.){2,}|\w[&/]\w)$", re.I)  # 16:9, a.m., b&w
TITLES = [form(f"{title}.") for title in ("mr", "mrs", "ms", "dr", "st", "mt", "vs", "jr") for form in (str, str.title)]
INITIALS = [f"{letter}." for letter in string.ascii_letters if letter not in "aiI"]
EMOTICONS = [*(eyes + mouth for eyes in (":", ";", ">:") for mouth in "dDoOpPtT3<>/|()"), "d:", "D:", "._."]
Labels = list[tuple[str, int, str]]  # each token's tag, head and dependency label


def tokenizer(nlp: Language) -> Tokenizer:
    """It splits at spaces and marks, but not at hyphens, underscores or digits."""
    return Tokenizer(
        nlp.vocab,
        rules={text: [{"ORTH": text}] for text in (*TITLES, *INITIALS, *EMOTICONS, "'s", "’s")},
        prefix_search=re.compile(rf"^(?:{MARKS}|\.+)").search,
        suffix_search=re.compile(rf"(?:['’][sS]|{MARKS}|\.+)$").search,
        infix_finditer=re.compile(r"""[,;:!?()"~/—–…，。、；•]|\.{2,}|(?<=[a-z]{2})\.(?=[A-Za-z]{2})""").finditer,
        token_match=NUMBER_OR_ABBREVIATION.match,
    )


def label(nlp: Language, texts: list[str], teacher: str, cache: Path) -> dict[str, Labels]:
    """Run the teacher, over our tokens and sentences, on the texts that the cache lacks."""
    known = dict(map(json.loads, cache.read_text(encoding="utf-8").splitlines())) if cache.exists() else {}
    missing = sorted((text for text in texts if text not in known), key=len)
    print(f"{len(missing)} of {len(texts)} prompts to label", flush=True)
    if missing:
        trf = spacy.load(teacher, exclude=["ner", "lemmatizer", "attribute_ruler"])
        trf.add_pipe("sentencizer", first=True)
        ours = (nlp.make_doc(text)[:LONGEST] for text in missing)
        docs = (Doc(trf.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc]) for doc in ours)
        with cache.open("a", encoding="utf-8") as file:
            for text, doc in zip(missing, trf.pipe(docs, batch_size=64), strict=True):
                known[text] = [(token.tag_, token.head.i, token.dep_) for token in doc]
                file.write(json.dumps([text, known[text]]) + "\n")
    return known


def examples(nlp: Language, labelled: dict[str, Labels], chance: random.Random) -> Iterator[Example]:
    """One epoch. Some words give way to others of their class, so that the tagger meets more than the prompts hold."""
    docs = {text: [token.text for token in nlp.make_doc(text)[:LONGEST]] for text in labelled}
    counts = Counter(word.lower() for words in docs.values() for word in words)
    adjectives = sorted(word for word in word_lists()["mostly_adjectives"] if word.isalpha())
    for text, words in docs.items():
        tags, heads, roles = map(list, zip(*labelled[text], strict=True))
        for at, word in enumerate(words):
            if counts[word.lower()] <= 2 and len(word) > 4 and chance.random() < 0.3:  # as if it had never been seen
                words[at] = word[0] + "".join(chance.choices("aeioulnrst", k=3)) + word[-3:]
            elif tags[at] == "JJ" and word.islower() and chance.random() < 0.1:
                words[at] = chance.choice(adjectives)
        gold = Doc(nlp.vocab, words, tags=tags, heads=heads, deps=roles)
        yield Example(Doc(nlp.vocab, words, sent_starts=[bool(token.is_sent_start) for token in gold]), gold)


def train(folder: Path, teacher: str, cache: Path, output: Path, epochs: int) -> None:
    fix_random_seed(0)
    chance, nlp = random.Random(0), spacy.blank("en")
    nlp.tokenizer = tokenizer(nlp)
    prompts = [prompt for prompt, label in all_prompts(folder) if label["half"] in ("tune", "unlabelled")]
    texts = sorted({describe(read_syntax(prompt).mask).text for prompt in prompts} - {""})
    chance.shuffle(texts)
    known = label(nlp, texts, teacher, cache)
    check, taught = ({text: known[text] for text in part} for part in (texts[:500], texts[500:]))

    nlp.add_pipe("tok2vec", config={"model": ENCODER})
    nlp.add_pipe("tagger", config={"model": TAGGER})
    nlp.add_pipe("parser", config={"model": PARSER, "min_action_freq": 100})
    nlp.initialize(lambda: examples(nlp, taught, chance))
    optimizer = Adam(0.003, L2=0.01)
    for epoch in range(epochs):
        data = list(examples(nlp, taught, chance))
        chance.shuffle(data)
        optimizer.learn_rate = 0.004 * (1 - epoch / epochs)
        for start in range(0, len(data), 48):
            nlp.update(data[start : start + 48], drop=0.1, sgd=optimizer)
        scores = nlp.evaluate(list(examples(nlp, check, random.Random(0))))
        print(epoch + 1, {key: round(scores[key], 3) for key in ("tag_acc", "dep_uas", "dep_las")}, flush=True)
    save(nlp, output)


def save(nlp: Language, output: Path) -> None:
    description = "A tagger and parser for image prompts, trained on labels from en_core_web_trf."
    nlp.meta.update(name="epig_prompts", version="2.0.0", license="MIT", description=description)
    nlp.meta["spacy_version"] = ">=3.8.0,<3.9.0"
    shutil.rmtree(output, ignore_errors=True)
    nlp.to_disk(output)
    # The training words are embedded by hash, so the saved vocabulary needs only the labels.
    labels = sorted(label for labels in nlp.pipe_labels.values() for label in labels)
    (output / "vocab" / "strings.json").write_text(json.dumps(labels) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--teacher", default="en_core_web_trf", help="the teacher's name or folder")
    parser.add_argument("--cache", type=Path, required=True, help="a file that keeps the teacher's labels")
    parser.add_argument("--epochs", type=int, default=10)
    args = parser.parse_args()
    train(args.prompts, args.teacher, args.cache, DATA / "pipeline", args.epochs)
