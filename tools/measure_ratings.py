"""Correlates the pool's model-labelled ratings with people's, on the words that a rating file shares with it."""

import argparse
from pathlib import Path

import numpy as np
from epig.lexicon.pool import pack_pool
from epig.lexicon.rating_file import AXES
from epig.lexicon.ratings import load_lexicon


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="rating files, such as Warriner's or the Glasgow Norms")
    for file in parser.parse_args().files:
        pairs = zip(pack_pool().descriptors, load_lexicon(file).descriptors, strict=True)
        shared = [pair for pair in pairs if pair[0] is not pair[1]]  # a word that the file lacks is left as it is
        ratings = {axis: [[getattr(each, axis) for each in pair] for pair in shared] for axis in AXES}
        figures = ", ".join(f"{axis} {np.corrcoef(both, rowvar=False)[0, 1]:.3f}" for axis, both in ratings.items())
        print(f"{file.name}: {len(shared)} shared words, Pearson's r: {figures}")


if __name__ == "__main__":
    main()
