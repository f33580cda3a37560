"""Simulate raters whose tastes differ, and measure what `epig fit` gains from 60 of their ratings.

    python tools/measure_fit.py oasis/ratings.csv glasgow.csv drawings

The shipped heads are fitted again on half of the OASIS themes. Each rater rates 60 photographs of the other half, with
noise, and the error is taken on the rest of that half. The alternative only moves and stretches the shipped scores.
"""

import numpy as np
import pandas as pd
from epig.core.look import Look
from epig.core.scoring.colour import measure_look
from epig.core.scoring.fit import fit_embedded
from epig.core.scoring.heads import Array, Shipped
from epig.core.scoring.images import as_pixels
from epig.core.scoring.resize import whole_frame
from fit_calibrated import BENDS, fit_calibrated
from fit_expressed import fit_expressed
from head_data import Data, Pictures, arguments
from measure_heads import print_table

RATED, NOISE, TRIALS, SHUFFLES = 60, 0.07, 20, 200
COLUMNS = ("Shipped", "Moved and stretched", "Fitted", "Fall, %", "Smallest fall, %", "Gain reported, %")


def raters(photos: Pictures, looks: list[Look]) -> dict[str, Array]:
    """Each one's ratings without noise. None is made from an embedding or a score."""
    brightness, saturation = np.array([(look.brightness, look.saturation) for look in looks]).T
    dark_and_vivid = np.column_stack([brightness.mean() - brightness, saturation - saturation.mean()])
    kinds = photos.table["kind"]
    animals, people = (kinds == "animal").to_numpy(), kinds.isin(["face", "pose"]).to_numpy()
    return {
        "Rates what viewers feel": photos.felt,
        "Likes the dark, and is stirred by colour": photos.shown + dark_and_vivid,
        "Fears animals, and is bored by people": photos.shown + np.outer(animals, (-0.4, 0.3)) - 0.2 * people[:, None],
        "Rates low, in a narrow range": 0.1 + 0.6 * photos.shown,
        "Agrees with the labels": photos.shown,
    }


def trial(shipped: Shipped, embeddings: Array, looks: list[Look], taste: Array, seed: int) -> list[float]:
    """Three mean errors on the unrated pictures, and whether a gain was reported."""
    random = np.random.default_rng(seed)
    ratings = (taste + random.normal(0, NOISE, taste.shape)).clip(0, 1)
    rated, unrated = np.split(random.permutation(len(taste)), [RATED])
    fit = fit_embedded(shipped, embeddings[rated], [looks[row] for row in rated], ratings[rated])
    before = shipped.expressed(embeddings)
    lines = [np.polyval(np.polyfit(x[rated], y[rated], 1), x) for x, y in zip(before.T, ratings.T, strict=True)]
    scores = (before, np.column_stack(lines).clip(0, 1), fit.head(embeddings, looks))
    reported = any(each.is_nearer or each.orders_better for each in fit.comparisons.values())
    return [*(abs(each - ratings)[unrated].mean() for each in scores), reported]


def finds_order_in_a_shuffle(shipped: Shipped, embeddings: Array, looks: list[Look], taste: Array, seed: int) -> bool:
    random = np.random.default_rng(seed)
    rated = random.permutation(len(taste))[:RATED]
    ratings = taste[random.permutation(rated)].clip(0, 1)
    fit = fit_embedded(shipped, embeddings[rated], [looks[row] for row in rated], ratings)
    return any(each.orders_better for each in fit.comparisons.values())


def main() -> None:
    args = arguments(__doc__)
    data = Data(args)
    odd = pd.factorize(data.photos.table["theme"])[0] % 2 == 1
    known, photos = data.photos[odd], data.photos[~odd]
    calibrated = fit_calibrated(known, data.texts.directions, BENDS[data.model])
    shipped = Shipped(fit_expressed(known, data.drawings, data.texts), calibrated)
    looks = [measure_look(whole_frame(as_pixels(args.oasis.parent / file))) for file in photos.table["file"]]

    tastes, rows = raters(photos, looks), {}
    for name, taste in tastes.items():
        results = np.array([trial(shipped, photos.views[0], looks, taste, seed) for seed in range(TRIALS)])
        falls = 100 * (1 - results[:, 2] / results[:, 0])
        shares = (falls.mean(), falls.min(), 100 * results[:, 3].mean())
        rows[name] = [*results[:, :3].mean(axis=0), *map(round, shares)]
    print_table(f"{data.model}: mean error on unrated photographs, over {TRIALS} trials", COLUMNS, rows.items())

    cycle = list(tastes.values())
    found = sum(
        finds_order_in_a_shuffle(shipped, photos.views[0], looks, cycle[seed % len(cycle)], seed)
        for seed in range(SHUFFLES)
    )
    print(f"\nWith shuffled ratings, a gain in ordering was reported in {found} of {SHUFFLES} trials.")


if __name__ == "__main__":
    main()
