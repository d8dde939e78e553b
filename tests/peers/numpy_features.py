"""Features like gridsift's profile, as a careful NumPy user would write them for daily readings.

They are vectorised over meters, in float32, and avoid NumPy's slow nan* functions.
"""

from collections.abc import Iterator

import numpy as np

QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], dtype=np.float32)
Columns = Iterator[np.ndarray]


def mean_where(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Along the last axis. `values` are zero where not seen."""
    return values.sum(-1, dtype=np.float32) / np.count_nonzero(seen, axis=-1)


def quantiles(ordered: np.ndarray, seen: np.ndarray) -> np.ndarray:
    last = np.maximum(np.count_nonzero(seen, axis=1) - 1, 0)
    return np.take_along_axis(ordered, (last[:, None] * QUANTILES).astype(np.intp), 1)


def moments(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The standard scores, and the mean, deviation, skew and kurtosis."""
    mean = mean_where(values, seen).astype(np.float32)
    scores = (values - mean[:, None]) * seen
    deviation = np.sqrt(mean_where(scores * scores, seen)).astype(np.float32)
    scores /= deviation[:, None]
    cubes = scores * scores * scores
    return scores, [mean, deviation, mean_where(cubes, seen), mean_where(cubes * scores, seen)]


def runs(marked: np.ndarray) -> Columns:
    steps = np.arange(1, marked.shape[1] + 1, dtype=np.int16)
    lengths = steps - np.maximum.accumulate(steps * ~marked, axis=1)
    yield from (lengths.max(1), lengths[:, -1], marked.argmin(1))
    yield from (np.count_nonzero(lengths == 1, axis=1), np.count_nonzero(marked, axis=1))


def parts(values: np.ndarray, count: int) -> np.ndarray:
    """As [meters, count, steps in a part], back from the last step."""
    return values[:, values.shape[1] % count :].reshape(len(values), count, -1)


def level(readings: np.ndarray, use: np.ndarray, seen: np.ndarray, mean: np.ndarray) -> Columns:
    ordered = np.sort(readings, axis=1)
    levels = quantiles(ordered, seen).T
    yield from (*levels, *(levels / mean), (levels[4] - levels[2]) / mean)
    yield mean_where(np.diff(ordered, axis=1) > 0, seen)
    yield mean_where(readings < mean[:, None] / 4, seen)
    yield mean_where(use, use > 0)
    for scale in 1, 10, 100:
        yield mean_where(np.abs(readings * scale - np.rint(readings * scale)) < 1e-3, seen)
    yield from (*runs(readings == 0), *runs(~seen))


def moves(readings: np.ndarray, mean: np.ndarray) -> Columns:
    change = np.diff(readings, axis=1)
    seen = ~np.isnan(change)
    relative = np.abs(change) / (readings[:, 1:] + readings[:, :-1] + np.float32(1e-9))
    yield from quantiles(np.sort(relative, axis=1), seen).T
    yield from mean_where(parts(np.where(seen, relative, 0), 4), parts(seen, 4)).T
    yield from (mean_where(change > 0, seen), mean_where(change == 0, seen))
    yield mean_where(change[:, 1:] * change[:, :-1] < 0, seen)
    change = np.where(seen, change, 0)
    yield from (change.max(1) / mean, change.min(1) / mean, *moments(change, seen)[1][1:])


def course(weekly: np.ndarray) -> Columns:
    """Of weekly use against the mean."""
    weeks = weekly.shape[1]
    time = np.arange(weeks, dtype=np.float32) - (weeks - 1) / 2
    trend = weekly @ time / (time @ time)
    yield from (trend, trend / weekly.std(1), weekly.std(1), weekly.min(1), weekly.max(1))
    yield from (weekly[:, 0], weekly[:, -1])
    sums, before = weekly.cumsum(1), np.arange(1, weeks, dtype=np.float32)
    early, late = sums[:, :-1] / before, (sums[:, -1:] - sums[:, :-1]) / (weeks - before)
    strength = (early - late) * np.sqrt(before * (weeks - before))
    for onset in strength.argmax(1), strength.argmin(1):
        at = np.arange(len(weekly)), onset
        yield from (onset, strength[at], early[at], late[at], late[at] / early[at])
    season = np.arange(weeks) // 13 % 4
    yield from (weekly[:, season == number].mean(1) for number in range(4))
    quarters = sums[:, 13:] - sums[:, :-13]
    yearly = quarters[:, 52:] / quarters[:, :-52]
    yield from (yearly[:, -1], yearly.min(1), yearly.max(1))


def columns(readings: np.ndarray) -> Columns:
    seen = ~np.isnan(readings)
    use = np.where(seen, readings, 0)
    scores, (mean, deviation, *shape) = moments(use, seen)
    yield from (mean, deviation, deviation / mean, *shape)
    yield from level(readings, use, seen, mean)
    yield from moves(readings, mean)
    for lag in 1, 2, 3, 4, 7:
        yield np.einsum("ij,ij->i", scores[:, lag:], scores[:, :-lag])
    yield from mean_where(parts(use, 8), parts(seen, 8)).T / mean
    yield from np.count_nonzero(parts(seen, 8), axis=2).T
    days = np.arange(readings.shape[1])
    # A product with a table of ones sums by weekday and by week far faster than a short axis does.
    calendar = np.hstack([np.eye(7)[days % 7], np.eye(days[-1] // 7 + 1)[days // 7]])
    calendar = calendar.astype(np.float32)
    means = (use @ calendar) / (seen.astype(np.float32) @ calendar) / mean[:, None]
    yield from (*means[:, :7].T, means[:, :7].std(1), means[:, 5:7].mean(1))
    yield from course(np.nan_to_num(means[:, 7:], nan=1))


def features(readings: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.array(list(columns(np.ascontiguousarray(readings))), dtype=np.float32).T
