#include "src/base/progress.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

static const double WHOLE = 0x1p50; /* the fraction done is summed in fixed point */
static const double PACE_WINDOW_S = 30;

typedef struct {
    double seconds, fraction;
} Moment;

struct Progress {
    atomic_bool cancelled;
    atomic_llong done;
    atomic_size_t failures;
    NoticeFn *on_notice;
    void *data;
    pthread_mutex_t lock; /* guards the rest */
    char *stage;
    GHashTable *said;
    GPtrArray *curves;
    GHashTable *curve_names; /* by series */
    Moment older, newer;
};

static Moment now(const Progress *progress)
{
    return (Moment){(double)g_get_monotonic_time() / G_USEC_PER_SEC, progress_fraction(progress)};
}

Progress *progress_new(NoticeFn *on_notice, void *data)
{
    Progress *progress = g_new0(Progress, 1);
    progress->on_notice = on_notice;
    progress->data = data;
    pthread_mutex_init(&progress->lock, NULL);
    progress->stage = g_strdup("");
    progress->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    progress->curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    progress->curve_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    progress->older = progress->newer = now(progress);
    return progress;
}

void progress_free(Progress *progress)
{
    pthread_mutex_destroy(&progress->lock);
    g_hash_table_unref(progress->said);
    g_ptr_array_unref(progress->curves);
    g_hash_table_unref(progress->curve_names);
    g_free(progress->stage);
    g_free(progress);
}

void progress_cancel(Progress *progress)
{
    progress->cancelled = true;
}

bool progress_cancelled(const Progress *progress)
{
    return progress->cancelled;
}

bool progress_check(const Progress *progress, GError **error)
{
    return !progress->cancelled || fail_as(error, ERROR_CANCELLED, "cancelled");
}

void progress_add(Progress *progress, double fraction)
{
    progress->done += (long long)(fraction * WHOLE);
}

double progress_fraction(const Progress *progress)
{
    return fmin(1, (double)progress->done / WHOLE);
}

double progress_seconds_left(Progress *progress)
{
    const Moment present = now(progress);
    pthread_mutex_lock(&progress->lock);
    if (progress->older.fraction == present.fraction && present.fraction == 0)
        progress->older = progress->newer = present; /* time in a queue is no part of the pace */
    if (present.seconds > progress->newer.seconds + PACE_WINDOW_S &&
        present.fraction > progress->newer.fraction) {
        progress->older = progress->newer;
        progress->newer = present;
    }
    const double seconds = present.seconds - progress->older.seconds;
    const double gained = present.fraction - progress->older.fraction;
    pthread_mutex_unlock(&progress->lock);
    return seconds > 0.5 && gained > 0 ? (1 - present.fraction) * seconds / gained : NAN;
}

void progress_set_stage(Progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&progress->lock);
    g_free(progress->stage);
    progress->stage = g_strdup_vprintf(format, arguments);
    pthread_mutex_unlock(&progress->lock);
    va_end(arguments);
}

char *progress_stage(Progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    char *stage = g_strdup(progress->stage);
    pthread_mutex_unlock(&progress->lock);
    return stage;
}

void progress_notice(Progress *progress, NoticeKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&progress->lock);
    if (g_hash_table_add(progress->said, text)) {
        progress->failures += kind == NOTICE_FAILURE;
        if (progress->on_notice)
            progress->on_notice(progress->data, kind, text);
    }
    pthread_mutex_unlock(&progress->lock);
}

size_t progress_failures(const Progress *progress)
{
    return progress->failures;
}

void progress_plot(Progress *progress, int series, double value)
{
    pthread_mutex_lock(&progress->lock);
    while ((int)progress->curves->len <= series)
        g_ptr_array_add(progress->curves, g_array_new(false, false, sizeof(double)));
    g_array_append_val(progress->curves->pdata[series], value);
    pthread_mutex_unlock(&progress->lock);
}

GArray *progress_curve(Progress *progress, int series)
{
    pthread_mutex_lock(&progress->lock);
    GArray *curve =
        series < (int)progress->curves->len ? g_array_copy(progress->curves->pdata[series]) : NULL;
    pthread_mutex_unlock(&progress->lock);
    return curve;
}

void progress_name_curve(Progress *progress, int series, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&progress->lock);
    g_hash_table_insert(progress->curve_names, GINT_TO_POINTER(series),
                        g_strdup_vprintf(format, arguments));
    pthread_mutex_unlock(&progress->lock);
    va_end(arguments);
}

char *progress_curve_name(Progress *progress, int series)
{
    pthread_mutex_lock(&progress->lock);
    char *name = g_strdup(g_hash_table_lookup(progress->curve_names, GINT_TO_POINTER(series)));
    pthread_mutex_unlock(&progress->lock);
    return name;
}
