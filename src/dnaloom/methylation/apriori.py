"""Association rules of the form "these bases at these places, so the central adenine is methylated"."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dnaloom.core.errors import UserError
from dnaloom.core.sequences import ALPHABET, IUPAC, to_matrix
from dnaloom.methylation.windows import FLANK, WINDOW_NT

MOST_RULES = 1_000_000

Bitsets = NDArray[np.uint64]
Items = tuple[int, ...]  # each is 4 * position + base, in rising order


def mine(training: pd.DataFrame, support: float) -> pd.DataFrame:
    """Every pattern that at least `support` of the positive windows have, the most telling first.

    `motif` has N for any base, and `position` is its methylated adenine, from 0. `p_pos` is the share
    of positives among the windows that have it.
    """
    positive, negative = (_bitsets(training[training["label"] == label]) for label in (1, 0))
    total = int(training["label"].sum())
    least = max(1, math.ceil(support * total - 1e-9))
    items = np.array([item for item in range(4 * WINDOW_NT) if item // 4 != FLANK])
    rows = []
    for pattern, in_positives, in_negatives in _frequent((), items, positive[items], negative[items], least):
        rows.append((*_to_motif(pattern), in_positives, in_negatives))
        if len(rows) > MOST_RULES:
            raise UserError(
                f"more than {MOST_RULES:,} patterns stand in {least} of the {total} positives; raise the support"
            )
    return _rank(pd.DataFrame(rows, columns=["motif", "position", "positives", "negatives"]), total)


def count(training: pd.DataFrame, motifs: pd.DataFrame) -> pd.DataFrame:
    """The same table for given motifs, which may have any IUPAC letter. One that no window has is left out."""
    has, positive = matches(training, motifs), training["label"].to_numpy() == 1
    rules = motifs.assign(positives=has[:, positive].sum(axis=1), negatives=has[:, ~positive].sum(axis=1))
    return _rank(rules[has.any(axis=1)], positive.sum())


def matches(windows: pd.DataFrame, rules: pd.DataFrame) -> NDArray[np.bool_]:
    """(rules, windows)"""
    return np.array(list(_matching(windows, rules)), bool).reshape(len(rules), len(windows))


def most_telling(windows: pd.DataFrame, rules: pd.DataFrame) -> NDArray[np.float64]:
    """For each window, the highest P(pos) of the rules that it matches, or 0."""
    best = np.zeros(len(windows))
    shares = rules["positives"] / (rules["positives"] + rules["negatives"])
    for share, has in zip(shares, _matching(windows, rules), strict=True):
        best[has & (best < share)] = share
    return best


def smallest(rules: pd.DataFrame) -> NDArray[np.bool_]:
    """The rules that are not another of them with more bases added."""
    found: list[set[tuple[int, str]]] = []
    patterns = [set(_letters(*rule)) for rule in rules[["motif", "position"]].to_numpy()]
    kept = np.zeros(len(rules), bool)
    for row in np.argsort([len(pattern) for pattern in patterns]):
        if not any(other < patterns[row] for other in found):
            found.append(patterns[row])
            kept[row] = True
    return kept


def _rank(rules: pd.DataFrame, total: int) -> pd.DataFrame:
    rules = rules.assign(support=rules["positives"] / total)
    rules["p_pos"] = rules["positives"] / (rules["positives"] + rules["negatives"])
    return rules.sort_values(["p_pos", "positives", "motif", "position"], ascending=[False, False, True, True])


def _letters(motif: str, position: int) -> list[tuple[int, str]]:
    """Each with its place in the window. What a long motif has outside the window cannot be checked."""
    letters = enumerate(motif, FLANK - position)
    return [(place, letter) for place, letter in letters if letter != "N" and 0 <= place < WINDOW_NT]


def _matching(windows: pd.DataFrame, rules: pd.DataFrame) -> Iterator[NDArray[np.bool_]]:
    by_base = _bitsets(windows).reshape(WINDOW_NT, 4, -(-len(windows) // 64))
    by_letter = {
        letter: np.bitwise_or.reduce(by_base[:, [base for base in range(4) if bits >> base & 1]], axis=1)
        for bits, letter in enumerate(IUPAC)
    }
    for rule in rules[["motif", "position"]].to_numpy():
        matched = np.bitwise_and.reduce([by_letter[letter][place] for place, letter in _letters(*rule)])
        yield np.unpackbits(matched.view(np.uint8), count=len(windows)).view(bool)


def _bitsets(table: pd.DataFrame) -> Bitsets:
    """For each item, one bit for each window that has it."""
    windows = to_matrix(table["sequence"], WINDOW_NT)
    has = (windows.T[:, None] == np.arange(4)[:, None]).reshape(4 * WINDOW_NT, len(windows))
    return np.ascontiguousarray(np.packbits(np.pad(has, ((0, 0), (0, -len(windows) % 64))), axis=1)).view(np.uint64)


def _frequent(
    prefix: Items, items: NDArray[np.int64], positive: Bitsets, negative: Bitsets, least: int
) -> Iterator[tuple[Items, int, int]]:
    """The frequent patterns that extend `prefix` by some of `items`, whose bitsets already include the prefix.

    A pattern can be frequent only if all its parts are, so each is joined only with its frequent siblings.
    """
    counts = np.bitwise_count(positive).sum(axis=1)
    frequent = counts >= least
    items, counts, positive, negative = (
        items[frequent],
        counts[frequent],
        positive[frequent],
        negative[frequent],
    )
    against = np.bitwise_count(negative).sum(axis=1)
    for i, item in enumerate(items.tolist()):
        pattern, later = (*prefix, item), slice(i + 1, None)
        yield pattern, int(counts[i]), int(against[i])
        if i + 1 < len(items):
            yield from _frequent(
                pattern, items[later], positive[later] & positive[i], negative[later] & negative[i], least
            )


def _to_motif(pattern: Items) -> tuple[str, int]:
    bases = {item // 4: ALPHABET[item % 4] for item in pattern} | {FLANK: "A"}
    return "".join(bases.get(i, "N") for i in range(min(bases), max(bases) + 1)), FLANK - min(bases)
