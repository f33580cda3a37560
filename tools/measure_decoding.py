"""Compares libraries that turn a table's bytes into text, on job tables as users would save them.

    pip install beautifulsoup4 cchardet chardet chardetng-py charset-normalizer
    python tools/measure_decoding.py

A file counts only if every character comes back. The prompts are model-written.
"""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator

import cchardet
import chardet
import chardetng_py
import charset_normalizer
from bs4.dammit import UnicodeDammit
from epig.tables.text import ENCODINGS, decode

ENGLISH = ["a fox in deep snow", "an old sailor mending nets", "a lighthouse on a cliff", "two dancers, 35mm film"]
WESTERN = [
    "a café at night",
    "a naïve painting of a château",
    "a child’s room at dawn",
    "a sign that says “open”",
    "a piñata in São Paulo",
    "a hare, by Albrecht Dürer",
    "a harbour – fog, gulls",
    "crème brûlée on a plate",
    "a 360° view of a square",
    "an empty road…",
    "Pokémon cards on a desk",
    "ein Mädchen auf der Straße",
    "una niña en el parque",
    "un vieux pêcheur à côté de la mer",
]
JAPANESE = [
    "雨の中の猫",
    "夕暮れの海辺に立つ少女",
    "a sign that says ラーメン",
    "桜の木の下で眠る犬",
    "a street in 京都",
]
CHINESE = [
    "一只猫坐在窗台上",
    "雨中的老街，黄昏",
    "a sign that says 欢迎光临",
    "山水画，远处有一座小桥",
    "a street in 北京",
]
RUSSIAN = [
    "кошка на окне",
    "старый рыбак чинит сети",
    "a sign that says Хлеб",
    "зимний лес на закате",
    "a street in Москва",
]
ANY = [*WESTERN, *JAPANESE, *CHINESE, *RUSSIAN, "a rōnin in the rain", "a fox 🦊"]
PROMPTS = {
    "utf-8": ANY,
    "utf-8-sig": ANY,
    "utf-16": ANY,
    "cp1252": WESTERN,
    "mac_roman": WESTERN,
    "shift_jis": JAPANESE,
    "gbk": CHINESE,
    "cp1251": RUSSIAN,
}
LIBRARIES: dict[str, Callable[[bytes], str]] = {
    "EPIG (chardet, usual encodings)": lambda data: decode(data, "jobs.csv"),
    "chardet": lambda data: data.decode(chardet.detect(data, max_bytes=len(data))["encoding"] or "ascii"),
    "charset-normalizer": lambda data: str(charset_normalizer.from_bytes(data).best()),
    "charset-normalizer, usual encodings": lambda data: str(
        charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS)).best()
    ),
    "cchardet": lambda data: data.decode(cchardet.detect(data)["encoding"] or "ascii"),
    "chardetng": lambda data: data.decode(chardetng_py.detect(data, allow_utf8=True)),
    "UnicodeDammit, as in 0.1.0": lambda data: (
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    ),
}


def tables(prompts: list[str]) -> Iterator[tuple[str, str]]:
    """Each table's size and text. In a sparse one, a single prompt follows 8,000 that are plain ASCII."""
    chance = random.Random(0)
    for prompt in prompts:
        sizes = {
            "1 row": [prompt],
            "5 rows": [prompt, *chance.choices(prompts, k=2), *chance.choices(ENGLISH, k=2)],
            "200 rows": chance.choices(prompts + ENGLISH, k=200),
            "sparse": [*chance.choices(ENGLISH, k=8000), prompt],
        }
        for size, rows in sizes.items():
            yield size, "prompt,emotion,seed\r\n" + "".join(f'"{row}",joy,{seed}\r\n' for seed, row in enumerate(rows))


def reads(library: Callable[[bytes], str], text: str, encoding: str) -> bool:
    try:
        return library(text.encode(encoding)).removeprefix("\ufeff") == text
    except (ValueError, LookupError):
        return False


def main() -> None:
    files = [(encoding, size, text) for encoding, prompts in PROMPTS.items() for size, text in tables(prompts)]
    totals = Counter(group for encoding, size, _ in files for group in (encoding, size, "all"))
    groups = [*PROMPTS, "1 row", "5 rows", "200 rows", "sparse", "all"]
    print(f"{'':36}", *(f"{group:>9}" for group in groups), "  CPU s")
    print(f"{'files':36}", *(f"{totals[group]:9}" for group in groups))
    for name, library in LIBRARIES.items():
        started = time.process_time()
        read = [(encoding, size) for encoding, size, text in files if reads(library, text, encoding)]
        right = Counter(group for encoding, size in read for group in (encoding, size, "all"))
        print(f"{name:36}", *(f"{right[group]:9}" for group in groups), f"{time.process_time() - started:7.1f}")


if __name__ == "__main__":
    main()
