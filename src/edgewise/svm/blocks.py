"""Find where descriptors that lie side by side in one table begin and end."""

import numpy as np

_ROWS_CHECKED = 256
_LEAST_WIDTH = 8  # Fewer columns that sum to 1 are more likely shares or a category.
_TOLERANCE = 1e-4


def block_sizes_of(table: np.ndarray) -> list[int]:
    """Widths, cutting off at both ends each run of columns that sums to 1 in every row.

    Beside values on another scale, such as HOG's, such a histogram would otherwise be drowned.
    """
    rows = table[:: -(-len(table) // _ROWS_CHECKED)]
    if width := _histogram_width(rows):
        return [width, *block_sizes_of(rows[:, width:])]
    if width := _histogram_width(rows[:, ::-1]):
        return [*block_sizes_of(rows[:, :-width]), width]
    return [table.shape[1]]


def _histogram_width(rows: np.ndarray) -> int:
    """How many of the first columns are a histogram with something after it; 0 if none are."""
    sums = np.abs(rows).cumsum(axis=1, dtype=np.float64)
    error = np.minimum(np.abs(sums - 1), sums).max(axis=0)  # A blank image gives zeros.
    fits = (error < _TOLERANCE) & (sums.mean(axis=0) > 0.5) & (sums[:, -1].max() > 1.01)
    fits[: _LEAST_WIDTH - 1] = False
    return int(np.argmin(np.where(fits, error, np.inf))) + 1 if fits.any() else 0
