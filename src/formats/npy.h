/* NumPy's .npy files, as two-dimensional arrays. */
#pragma once

#include "src/base/error.h"
#include "src/base/rows.h"

#include <stdio.h>

enum { NPY_MOST_COLUMNS = 1 << 20, NPY_MOST_VALUES = 1 << 30 };

/* Reads float32 or float64 (or integers), in either byte order and either layout. Values that are
 * not finite are refused. */
Rows *npy_read(const char *path, GError **error);

/* Float32, dense. The header's size does not depend on `rows`, so it can be written again once the
 * count is known. Write errors stay in the stream. */
void npy_write_header(FILE *stream, size_t rows, int columns);
void npy_write_rows(FILE *stream, const Rows *rows);
