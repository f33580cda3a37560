"""Tells which scale each axis of a rating file is on."""

from collections.abc import Callable, Mapping, Sequence

from ..errors import EpigError

Scale = tuple[int, int]
UNIT, BIPOLAR, NINE_POINT = (0, 1), (-1, 1), (1, 9)
_ENOUGH_TO_SPAN = 10  # so many ratings from 1 to 9 would pass 5 somewhere


def scales_of(ratings: Mapping[str, Sequence[float]], name: str, published: Scale | None) -> dict[str, Scale]:
    """By the bulk of each axis's ratings, so that one typing error cannot shift all the others.

    `published` is the scale of the norms whose headings the file has.
    """
    above_one = [axis for axis, values in ratings.items() if _share(values, lambda value: value > 1) > 0.5]
    if above_one and published != NINE_POINT:
        highest = [max(ratings[axis]) for axis in above_one]
        if max(highest) <= 7 or (min(highest) <= 5 and len(ratings["valence"]) >= _ENOUGH_TO_SPAN):
            raise EpigError(f"{name} could be rated 1 to 5, 1 to 7 or 1 to 9. Rescale its ratings to run from 0 to 1.")

    negative = {axis: _share(values, lambda value: value < 0) for axis, values in ratings.items()}
    has_bipolar_axis = max(negative.values()) > (0 if published == BIPOLAR else 0.1)

    def scale(axis: str) -> Scale:
        if axis in above_one:
            return NINE_POINT
        return BIPOLAR if has_bipolar_axis and (negative[axis] or published == BIPOLAR) else UNIT

    return {axis: scale(axis) for axis in ratings}


def _share(values: Sequence[float], holds: Callable[[float], bool]) -> float:
    return sum(map(holds, values)) / len(values)
