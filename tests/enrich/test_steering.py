"""A guard on the pool and the search, on the real CLIP. tools/measure_steering.py gives the proxy's figures."""

import numpy as np
from epig import enrich
from epig.core.emotion import PROTOTYPES
from epig.core.scoring.proxy import embed_texts, read_out

PROMPTS = ["a nurse in a corridor", "a horse in a field", "a bridge over a canal", "a lamp on a desk"]
SIGNS = np.sign([(target.valence - 0.5, target.arousal - 0.5) for target in PROTOTYPES.values()])


def swing(**settings):
    texts = [enrich(prompt, emotion, **settings).enriched for prompt in PROMPTS for emotion in PROTOTYPES]
    return (read_out(embed_texts(texts)).reshape(len(PROMPTS), 4, 2) * SIGNS).sum(axis=1).mean(axis=0) / 2


def test_swing_grows_with_intensity_and_beats_the_paper_strategy():
    swings = np.array([swing(intensity=intensity) for intensity in (0, 1 / 3, 2 / 3, 1, 2)])
    assert (np.diff(swings[:4], axis=0) > 0).all()
    assert swings[4].sum() > swings[3].sum()  # the read-out saturates, so four prompts cannot tell the axes apart
    assert (swings[3] > 1.3 * swing(strategy="paper")).all()
