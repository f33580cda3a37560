"""Fitting the `expressed` head to what pictures show. tools/fit_heads.py runs it.

Which way an expression moves an embedding is learnt from text, which covers every style. The labelled faces, which
are few and of few styles, set how far it moves, and add a small correction.
"""

import numpy as np
import pandas as pd
from epig.core.scoring.heads import Array, Expressed, Linear, Vote
from fit_calibrated import informed_ridge
from head_data import Pictures, Texts, ridge
from scipy.special import logit

TEXT_PENALTY = 50  # in units of the texts' mean variance
VOTE_SHARPNESS = 60  # the scale of the cosines before their softmax
VOTE_FEATURES = 16
VOTE_SHARE = 0.5  # the rest of a face's reading is linear
SLOPE = 1.1  # of that reading on drawn faces, before it is mixed with the flatter one of a scene
SURROUNDINGS = 0.2  # the share of a portrait's reading that is read as a scene
CORRECTION_PENALTY = 10
SCENE_STRETCH = 1.15  # ridge regression pulls its estimates towards the middle, and the targets lie far from it
# How much a picture of each kind counts in the correction. One drawn expression is there four or six times.
WEIGHTS = {"face": 1, "pose": 0.5, "animal": 0.5, "emoji": 0.25, "avataaars": 0.2, "open-peeps": 0.2, "scene": 0.1}


def fit_expressed(photos: Pictures, drawings: Pictures, texts: Texts) -> Expressed:
    by_text = _text_ridge(texts)
    scene = _fit_scene(photos, texts, by_text)
    face, vote = _fit_face(photos, drawings, by_text, _text_vote(texts, drawings))
    face = Linear(
        (1 - SURROUNDINGS) * face.weights + SURROUNDINGS * scene.weights,
        (1 - SURROUNDINGS) * face.bias + SURROUNDINGS * scene.bias,
    )
    return Expressed(_fit_portrait(photos, texts.portrait), scene, face, _scaled(vote, 1 - SURROUNDINGS))


def within(values: Array, groups: pd.Series) -> Array:
    """Each row less the mean of its group."""
    return np.asarray(values - pd.DataFrame(values).groupby(groups.to_numpy()).transform("mean"))


def _logits(places: Array) -> Array:
    return np.asarray(logit(places.clip(0.05, 0.95)))


def _fit_portrait(photos: Pictures, direction: Array) -> Linear:
    """Text gives the direction, so that a drawn landscape is no portrait. The photographs give the threshold.

    It lies low, since a face that is read as a scene loses most of its range, and the reverse costs little.
    """
    along, kinds = photos.views[0] @ direction, photos.table["kind"]
    half_at = np.percentile(along[kinds == "scene"], 85)
    nine_tenths_at = np.percentile(along[kinds == "face"], 20)
    scale = logit(0.9) / (nine_tenths_at - half_at)
    return Linear(scale * direction[None], np.array([-scale * half_at]))


def _fit_scene(photos: Pictures, texts: Texts, by_text: Linear) -> Linear:
    """Valence is people's, even for a face: that has a reading of its own, and would only blur this one."""
    directions = [np.vstack([rows, by_text.weights[axis]]) for axis, rows in enumerate(texts.directions)]
    valence = np.where(photos.table["kind"] == "scene", photos.shown[:, 0], photos.felt[:, 0])
    logits = _logits(np.column_stack([valence, photos.shown[:, 1]]))
    fitted = informed_ridge(photos, logits, np.ones_like(logits), directions)
    return Linear(SCENE_STRETCH * fitted.weights, SCENE_STRETCH * fitted.bias)


def _text_ridge(texts: Texts) -> Linear:
    people, _, width = texts.expressions.shape
    inputs = (texts.expressions - texts.expressions.mean(axis=1, keepdims=True)).reshape(-1, width)
    fitted: Linear = ridge(inputs, np.tile(texts.places, (people, 1)), TEXT_PENALTY * (inputs**2).sum() / width)
    return fitted


def _text_vote(texts: Texts, typical: Pictures) -> Vote:
    """Each expression's cosine with the picture, kept to a few directions and exact for a typical face."""
    expressions = texts.expressions.mean(axis=0)  # (expression, dimension)
    expressions /= np.linalg.norm(expressions, axis=1, keepdims=True)
    expressions -= expressions.mean(axis=0)
    basis = np.linalg.svd(expressions, full_matrices=False)[2][:VOTE_FEATURES]  # (feature, dimension)
    centre = typical.views[0].mean(axis=0)
    return Vote(
        features=Linear(VOTE_SHARPNESS * basis, -VOTE_SHARPNESS * basis @ centre),
        likeness=Linear(expressions @ basis.T, VOTE_SHARPNESS * expressions @ centre),
        places=Linear(_logits(texts.places).T, np.zeros(2)),
    )


def _fit_face(photos: Pictures, drawings: Pictures, linear: Linear, vote: Vote) -> tuple[Linear, Vote]:
    weights = (1 - VOTE_SHARE) * _gain(linear(drawings.views[0]), drawings)[:, None] * linear.weights
    vote = _scaled(vote, VOTE_SHARE * _gain(vote(drawings.views[0]), drawings)[:, None])

    embeddings = np.vstack([photos.views.mean(axis=0), drawings.views[0]])
    misses = _logits(np.vstack([photos.shown, drawings.shown])) - embeddings @ weights.T - vote(embeddings)
    counts = pd.concat([photos.table["kind"], drawings.table["kind"]]).map(WEIGHTS).to_numpy()
    # The correction is for who is shown and in what style. It may not undo the gain along the text's directions.
    fixed = np.linalg.qr(weights.T)[0]
    correction = ridge(embeddings - embeddings @ fixed @ fixed.T, misses, CORRECTION_PENALTY, counts)
    return Linear(weights + correction.weights, correction.bias), vote


def _scaled(vote: Vote, factor: Array | float) -> Vote:
    return Vote(vote.features, vote.likeness, Linear(factor * vote.places.weights, vote.places.bias))


def _gain(readings: Array, drawings: Pictures) -> Array:
    """For each axis, the factor that gives SLOPE against the labels among pictures of one character."""
    read, labelled = (within(each, drawings.table["character"]) for each in (readings, _logits(drawings.shown)))
    return np.asarray(SLOPE * (labelled * labelled).sum(axis=0) / (read * labelled).sum(axis=0))
