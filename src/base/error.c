#include "src/base/error.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum { MOST_CHOICES_LISTED = 12, LONGEST_COMPARED = 64 };

static pthread_once_t preparing = PTHREAD_ONCE_INIT;
static GQuark quark;

/* GLib makes a lock for its first error, in a way that ThreadSanitizer cannot follow. */
static void prepare(void)
{
    quark = g_quark_from_static_string("atomscope");
    g_error_free(g_error_new_literal(quark, 0, ""));
}

static GQuark domain(void)
{
    pthread_once(&preparing, prepare);
    return quark;
}

bool fail_as(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain(), (int)kind, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *path)
{
    return fail(error, "%s: %s", path, g_strerror(errno));
}

static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < rows; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            const size_t swap = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(swap, MIN(row[j], diagonal) + 1);
        }
    }
    return row[columns];
}

bool fail_unknown(GError **error, const char *what, const char *name, const char *const *choices)
{
    const char *nearest = choices[0];
    if (!nearest)
        return fail_usage(error, "unknown %s '%s': there is none yet", what, name);
    size_t count = 0;
    for (; choices[count]; count++)
        if (edit_distance(name, choices[count]) < edit_distance(name, nearest))
            nearest = choices[count];
    const bool slip = 2 * edit_distance(name, nearest) <= MAX(strlen(name), strlen(nearest)) + 1;
    if (count > MOST_CHOICES_LISTED || (count == 1 && slip))
        return fail_usage(error,
                          slip ? "unknown %s '%s'; did you mean '%s'?"
                               : "unknown %s '%s'; the nearest is '%s'",
                          what, name, nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    if (!slip)
        return fail_usage(error, "unknown %s '%s'; there %s: %s", what, name,
                          count == 1 ? "is only" : "are", all);
    return fail_usage(error, "unknown %s '%s'; did you mean '%s'? (one of: %s)", what, name,
                      nearest, all);
}

bool error_is(const GError *error, ErrorKind kind)
{
    return g_error_matches(error, domain(), (int)kind);
}
