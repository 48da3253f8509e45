/* Errors are GErrors of one domain. A message names the file or option, then the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_FAILED,    /* the work could not be done */
    ERROR_INPUT,     /* one audio file is at fault; a batch goes on without it */
    ERROR_USAGE,     /* the request itself is wrong */
    ERROR_CANCELLED, /* the user stopped the work */
} ErrorKind;

/* These set `error` and return false, for `return fail(...)`. */
bool fail_as(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define fail(error, ...) plainly_false(fail_as(error, ERROR_FAILED, __VA_ARGS__))
#define fail_input(error, ...) plainly_false(fail_as(error, ERROR_INPUT, __VA_ARGS__))
#define fail_usage(error, ...) plainly_false(fail_as(error, ERROR_USAGE, __VA_ARGS__))

/* Static analysers cannot see into fail_as. */
static inline bool plainly_false(bool failed G_GNUC_UNUSED)
{
    return false;
}

/* "path: what errno says". */
bool fail_errno(GError **error, const char *path);

/* A usage error for a `name` that is none of `choices` (NULL-terminated). It names the nearest if
 * that is a likely slip, and lists the choices if they are few. */
bool fail_unknown(GError **error, const char *what, const char *name, const char *const *choices);

/* The ending of a regular noun after `count`: "" or "s". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool error_is(const GError *error, ErrorKind kind);
