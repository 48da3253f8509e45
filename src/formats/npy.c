#include "src/formats/npy.h"

#include "src/base/pack.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, WRITTEN_HEADER_SIZE = 128, LONGEST_HEADER = 65535 };

typedef struct {
    char kind; /* 'f', 'i' or 'u' */
    size_t size;
    bool big_endian, by_column;
    size_t rows, columns;
} Layout;

static char *read_header(FILE *stream)
{
    unsigned char start[MAGIC_SIZE + 2], length_bytes[4];
    if (fread(start, sizeof start, 1, stream) != 1 || memcmp(start, MAGIC, MAGIC_SIZE) != 0 ||
        start[MAGIC_SIZE] < 1 || start[MAGIC_SIZE] > 3)
        return NULL;
    const size_t length_size = start[MAGIC_SIZE] == 1 ? 2 : 4;
    if (fread(length_bytes, length_size, 1, stream) != 1)
        return NULL;
    const size_t length = unpack_unsigned(length_bytes, length_size, false);
    if (length > LONGEST_HEADER)
        return NULL;
    g_autofree char *header = g_malloc0(length + 1);
    return fread(header, length, 1, stream) == 1 ? g_steal_pointer(&header) : NULL;
}

/* What follows `key` and its colon in the header, which is a Python dictionary. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool parse_type(const char *descr, Layout *layout)
{
    if (strlen(descr) < 5 || !strchr("'\"", descr[0]) || descr[4] != descr[0] ||
        !strchr("<>|", descr[1]) || !strchr("fiu", descr[2]) ||
        !strchr(descr[2] == 'f' ? "48" : "1248", descr[3]))
        return false;
    layout->big_endian = descr[1] == '>';
    layout->kind = descr[2];
    layout->size = (size_t)(descr[3] - '0');
    return true;
}

static bool parse_shape(const char *shape, Layout *layout)
{
    size_t *const sizes[] = {&layout->rows, &layout->columns};
    if (*shape++ != '(')
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        shape += strspn(shape, " ");
        if (!g_ascii_isdigit(*shape))
            return false;
        char *end;
        *sizes[i] = g_ascii_strtoull(shape, &end, 10);
        shape = end + strspn(end, "L, "); /* Python 2 wrote 3L */
    }
    return *shape == ')';
}

static bool read_layout(FILE *stream, const char *path, Layout *layout, GError **error)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "%s: not a regular file", path);
    g_autofree char *header = read_header(stream);
    const char *order = header ? value_of(header, "fortran_order") : "";
    layout->by_column = g_str_has_prefix(order, "True");
    if (!layout->by_column && !g_str_has_prefix(order, "False"))
        return fail(error, "%s: not a .npy file as numpy.save writes it", path);
    if (!parse_type(value_of(header, "descr"), layout))
        return fail(error, "%s: the values are not float32, float64 or integers", path);
    if (!parse_shape(value_of(header, "shape"), layout))
        return fail(error, "%s: the array does not have two dimensions", path);
    if (layout->columns == 0)
        return fail(error, "%s: the array has no columns", path);
    if (layout->columns > NPY_MOST_COLUMNS || layout->rows > NPY_MOST_VALUES / layout->columns)
        return fail(error, "%s: %zu by %zu is past the limit of %d columns or %d values", path,
                    layout->rows, layout->columns, NPY_MOST_COLUMNS, NPY_MOST_VALUES);
    if ((size_t)(status.st_size - ftello(stream)) < layout->rows * layout->columns * layout->size)
        return fail(error, "%s: cut short: too small for its %zu by %zu values", path, layout->rows,
                    layout->columns);
    return true;
}

static double decode(const unsigned char *bytes, const Layout *layout)
{
    const uint64_t bits = unpack_unsigned(bytes, layout->size, layout->big_endian);
    if (layout->kind == 'u')
        return (double)bits;
    if (layout->kind == 'i') {
        const uint64_t sign = UINT64_C(1) << (8 * layout->size - 1) % 64;
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return layout->size == sizeof narrow ? narrow.value : wide.value;
}

static bool read_values(FILE *stream, const char *path, const Layout *layout, float *values,
                        GError **error)
{
    unsigned char block[32768];
    const size_t total = layout->rows * layout->columns;
    for (size_t done = 0; done < total;) {
        const size_t count = MIN(total - done, sizeof block / layout->size);
        if (fread(block, layout->size, count, stream) != count)
            return ferror(stream) ? fail_errno(error, path) : fail(error, "%s: cut short", path);
        for (size_t i = 0; i < count; i++, done++) {
            const double value = decode(block + i * layout->size, layout);
            const size_t at = layout->by_column
                                  ? done % layout->rows * layout->columns + done / layout->rows
                                  : done;
            if (!(fabs(value) <= FLT_MAX))
                return fail(error, "%s: the value at [%zu, %zu] is %g, not a finite float32", path,
                            at / layout->columns, at % layout->columns, value);
            values[at] = (float)value;
        }
    }
    return true;
}

static Rows *read_array(FILE *stream, const char *path, GError **error)
{
    Layout layout = {.size = 1};
    if (!read_layout(stream, path, &layout, error))
        return NULL;
    g_autoptr(Rows) rows = rows_new((int)layout.columns);
    rows->values = g_try_malloc_n(layout.rows, layout.columns * sizeof(float));
    if (layout.rows && !rows->values) {
        fail(error, "%s: not enough memory for %zu by %zu values", path, layout.rows,
             layout.columns);
        return NULL;
    }
    rows->count = rows->capacity = layout.rows;
    return read_values(stream, path, &layout, rows->values, error) ? g_steal_pointer(&rows) : NULL;
}

Rows *npy_read(const char *path, GError **error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail_errno(error, path);
        return NULL;
    }
    Rows *rows = read_array(stream, path, error);
    fclose(stream);
    return rows;
}

void npy_write_header(FILE *stream, size_t rows, int columns)
{
    const int length = WRITTEN_HEADER_SIZE - MAGIC_SIZE - 4;
    g_autofree char *header =
        g_strdup_printf("{'descr': '%cf4', 'fortran_order': False, 'shape': (%zu, %d), }",
                        G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', rows, columns);
    fprintf(stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, header);
}

void npy_write_rows(FILE *stream, const Rows *rows)
{
    g_autofree float *dense = g_new(float, rows->columns);
    for (size_t row = 0; row < rows->count; row++) {
        rows_expand(rows, row, dense);
        fwrite(dense, sizeof *dense, (size_t)rows->columns, stream);
    }
}
