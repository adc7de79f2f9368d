"""How the levels of the largest grouping factor cross all other columns: a matrix C with a few
rows for each level. It is held sparse where each level meets few columns, as in a crowd's work."""

from typing import Any

import numpy as np

from sayso.stats.arrays import Floats

_SPARSE_BELOW = 0.03
_SMALL = 1_000_000
_CHUNK = 2_000_000


class DenseCrossing:
    """``values`` is (levels, effects, columns)."""

    def __init__(self, values: Floats) -> None:
        self.values, self.shape = values, values.shape
        self.flat: Any = values.reshape(-1, values.shape[2])

    def mixed(self, blocks: Floats) -> "DenseCrossing":
        """Each level's rows, multiplied by its own matrix."""
        return DenseCrossing(blocks @ self.values)

    def gram(self) -> Floats:
        return self.flat.T @ self.flat

    def own_products(self, root: Floats) -> Floats:
        """Cⱼ·R·R′·Cⱼ′ for each level j."""
        rows = (self.flat @ root).reshape(*self.shape[:2], -1)
        return rows @ rows.mT

    def condensed(self) -> Floats:
        """As few levels as give the same sums of products over levels."""
        levels, effects, columns = self.shape
        if levels <= 2 * effects * columns:
            return self._dense()
        sizes, axes = np.linalg.eigh(self._level_gram())
        return (axes * np.sqrt(np.maximum(sizes, 0))).T.reshape(-1, effects, columns)

    def _dense(self) -> Floats:
        return self.values

    def _level_gram(self) -> Floats:
        rows = self.values.reshape(self.shape[0], -1)
        return rows.T @ rows


class SparseCrossing(DenseCrossing):
    def __init__(self, flat: Any, effects: int) -> None:
        self.flat = flat.tocsr()
        self.shape = (flat.shape[0] // effects, effects, flat.shape[1])

    def mixed(self, blocks: Floats) -> "SparseCrossing":
        from scipy.sparse import bsr_array

        places = np.arange(len(blocks) + 1)
        diagonal = bsr_array((blocks, places[:-1], places)).tocsr()
        return SparseCrossing(diagonal @ self.flat, self.shape[1])

    def gram(self) -> Floats:
        return (self.flat.T @ self.flat).toarray()

    def own_products(self, root: Floats) -> Floats:
        levels, effects, columns = self.shape
        inner, step = root @ root.T, effects * max(1, _CHUNK // (effects * columns))
        found = np.empty((levels * effects, effects))
        for start in range(0, levels * effects, step):
            rows = self.flat[start : start + step]
            spread, entries = (rows @ inner).reshape(-1, effects, columns), rows.tocoo()
            products = spread[entries.row // effects, :, entries.col] * entries.data[:, None]
            for effect in range(effects):
                sums = np.bincount(entries.row, products[:, effect], rows.shape[0])
                found[start : start + step, effect] = sums
        return found.reshape(levels, effects, effects)

    def _dense(self) -> Floats:
        return self.flat.toarray().reshape(self.shape)

    def _level_gram(self) -> Floats:
        rows = self.flat.reshape(self.shape[0], -1).tocsr()
        return (rows.T @ rows).toarray()


def crossing_of(flat: Any, effects: int) -> DenseCrossing:
    """From a sparse matrix."""
    size = flat.shape[0] * flat.shape[1]
    if size > _SMALL and flat.nnz < _SPARSE_BELOW * size:
        return SparseCrossing(flat, effects)
    return DenseCrossing(flat.toarray().reshape(-1, effects, flat.shape[1]))
