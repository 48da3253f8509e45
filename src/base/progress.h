/* How far a piece of work has come, what it has to say, and whether it should stop.
 * Every function may be called from any thread. */
#pragma once

#include "src/base/error.h"

typedef struct Progress Progress;

typedef enum {
    NOTICE_INFO,    /* silenced by --quiet */
    NOTICE_WARNING, /* the result stands, but the user should know */
    NOTICE_FAILURE, /* one item of a batch failed, and the rest goes on */
} NoticeKind;

/* Called on the working thread, one call at a time. */
typedef void NoticeFn(void *data, NoticeKind kind, const char *text);

Progress *progress_new(NoticeFn *on_notice, void *data); /* `on_notice` may be NULL */
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

void progress_cancel(Progress *progress);
bool progress_cancelled(const Progress *progress);
/* False, with ERROR_CANCELLED, once it is cancelled. */
bool progress_check(const Progress *progress, GError **error);

void progress_add(Progress *progress, double fraction);
double progress_fraction(const Progress *progress);
/* From the pace of the last minute or so; NAN until there is one. */
double progress_seconds_left(Progress *progress);

void progress_set_stage(Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *progress_stage(Progress *progress); /* the caller frees it */

/* A notice that repeats an earlier one is dropped. */
void progress_notice(Progress *progress, NoticeKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
size_t progress_failures(const Progress *progress);

/* A curve that the work is drawing, such as K-SVD's residual after each pass. */
void progress_plot(Progress *progress, int series, double value);
GArray *progress_curve(Progress *progress, int series); /* a copy, of doubles; NULL past the last */
void progress_name_curve(Progress *progress, int series, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
char *progress_curve_name(Progress *progress, int series); /* a copy; NULL if it has none */
