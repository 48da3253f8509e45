"""Prints scikit-learn's answers for test_lda.c, whose lattice() makes the same rows."""

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import StandardScaler


def lattice(first: int, count: int, columns: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    row, column = np.ogrid[first : first + count, :columns]
    noise = (row * row * (column + 3) + row * column * 31 + column * column * 17) % 101
    shared = row * row * 7 % 89
    rows = (noise + shared + 12 * ((row + column) % 3)) * (column + 1.0)
    return rows, row[:, 0] % 3


def main() -> None:
    for count, columns in (90, 6), (18, 40):
        rows, labels = lattice(0, count, columns)
        scaler = StandardScaler().fit(rows)
        scaled = scaler.transform(rows)
        lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2).fit(scaled, labels)
        decisions = lda.predict(scaler.transform(lattice(count, 80, columns)[0]))
        shrinkage = ledoit_wolf_shrinkage(scaled - lda.means_[labels])
        print(f'{{{count}, {columns}, {shrinkage:.6f}, "{"".join(map(str, decisions))}"}},')


if __name__ == "__main__":
    main()
