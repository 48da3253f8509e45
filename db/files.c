#include "db/files.h"

#include "db/connection.h"
#include "src/base/pack.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#define SURVEY_TYPE "(ttdiisb)"

/* A commit costs more than a short clip's survey, so surveys wait until they stand for this much
 * work. That is what a kill may lose. */
enum { MOST_UNSAVED_US = 100000 };

typedef struct {
    Cache *cache;
    struct stat workspace;
    FileCheck *checks;
    GArray *firsts;       /* size_t: the first check of each file */
    pthread_mutex_t lock; /* guards the rest */
    GArray *unsaved;      /* CacheEntry, or NULL */
    int64_t unsaved_us;
} Checking;

static Hash file_key(const Source *source)
{
    return hash_number(hash_number(hash_of(source->path), source->channel), source->track);
}

/* By the whole path, since files of one name in two folders may well share their size and times. */
static Hash survey_key(const char *path, Hash stamp)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return hash_text(hash_text(stamp, "survey 1"), whole);
}

static Hash stamp_of(const struct stat *status, const Source *source)
{
    const int64_t fields[] = {
        status->st_size,        status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
        status->st_ctim.tv_sec, status->st_ctim.tv_nsec, source->channel,
        source->track};
    return hash_bytes((Hash){0}, fields, sizeof fields);
}

bool file_stamp(const Source *source, Hash *stamp)
{
    struct stat status;
    if (g_str_equal(source->path, "-") || stat(source->path, &status) != 0)
        return false;
    *stamp = stamp_of(&status, source);
    return S_ISREG(status.st_mode);
}

bool file_is_unchanged(const Source *source, const FileFacts *facts)
{
    Hash stamp;
    return file_stamp(source, &stamp) && hash_equal(stamp, facts->stamp);
}

static bool recall(Store *store, Hash key, Survey *survey)
{
    g_autoptr(GVariant) packed = store_get(store, key);
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE(SURVEY_TYPE)))
        return false;
    const char *codec;
    gboolean silent;
    g_variant_get(packed, "(ttdii&sb)", &survey->content.low, &survey->content.high,
                  &survey->seconds, &survey->rate, &survey->channels, &codec, &silent);
    g_strlcpy(survey->codec, codec, sizeof survey->codec);
    survey->silent = silent;
    return survey->rate > 0 && survey->seconds >= 0;
}

/* Takes `entries`, which may be NULL. */
static bool save(Cache *cache, GArray *entries, GError **error)
{
    if (!entries)
        return true;
    const bool saved =
        cache_put_all(cache, &g_array_index(entries, CacheEntry, 0), entries->len, error);
    for (size_t i = 0; i < entries->len; i++)
        g_bytes_unref(g_array_index(entries, CacheEntry, i).bytes);
    g_array_unref(entries);
    return saved;
}

static bool remember(Checking *checking, Hash key, const Survey *survey, int64_t took_us,
                     GError **error)
{
    const CacheEntry entry = {
        key, pack_serialise(g_variant_new(SURVEY_TYPE, survey->content.low, survey->content.high,
                                          survey->seconds, survey->rate, survey->channels,
                                          survey->codec, (gboolean)survey->silent))};
    GArray *due = NULL;
    pthread_mutex_lock(&checking->lock);
    if (!checking->unsaved)
        checking->unsaved = g_array_new(false, false, sizeof(CacheEntry));
    g_array_append_val(checking->unsaved, entry);
    checking->unsaved_us += took_us;
    if (checking->unsaved_us >= MOST_UNSAVED_US) {
        due = g_steal_pointer(&checking->unsaved);
        checking->unsaved_us = 0;
    }
    pthread_mutex_unlock(&checking->lock);
    return save(checking->cache, due, error);
}

/* The times are taken before the samples, so that a change during the survey shows next time. */
static bool check_file(Task *task, size_t item, void *data, GError **error)
{
    Checking *checking = data;
    FileCheck *check = &checking->checks[g_array_index(checking->firsts, size_t, item)];
    const char *path = check->source.path;
    const bool piped = g_str_equal(path, "-");
    struct stat status = {0};
    if (!piped && stat(path, &status) != 0) {
        check->missing = true;
        check->problem = g_strdup_printf("%s: %s", path, g_strerror(errno));
        return true;
    }
    if (!piped && status.st_ino == checking->workspace.st_ino &&
        status.st_dev == checking->workspace.st_dev) {
        check->problem = g_strdup_printf("%s: this is the workspace, and no audio", path);
        return true;
    }
    const Hash stamp = stamp_of(&status, &check->source);
    if (hash_equal(stamp, check->facts->stamp) && S_ISREG(status.st_mode))
        return true;

    Store *store = S_ISREG(status.st_mode) ? cache_store(checking->cache) : NULL;
    const Hash key = survey_key(path, stamp);
    Survey survey = {0};
    if (!recall(store, key, &survey)) {
        const int64_t began_us = g_get_monotonic_time();
        g_autoptr(GError) fault = NULL;
        if (!source_survey(&check->source, &survey, task->progress, &fault)) {
            if (error_is(fault, ERROR_CANCELLED))
                return task_check(task, error);
            check->problem = g_strdup(fault->message);
            return true;
        }
        if (store && !remember(checking, key, &survey, g_get_monotonic_time() - began_us, error))
            return false;
    }
    *check->facts = (FileFacts){status.st_size, stamp, survey};
    check->changed = true;
    return true;
}

bool files_check(Workspace *workspace, FileCheck *checks, size_t count, Task *task, GError **error)
{
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(size_t));
    g_autofree Hash *keys = g_new(Hash, count);
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = 0; i < count; i++) {
        keys[i] = file_key(&checks[i].source);
        if (g_hash_table_contains(seen, &keys[i]))
            continue;
        g_hash_table_insert(seen, &keys[i], &checks[i]);
        g_array_append_val(firsts, i);
    }
    Checking checking = {.cache = workspace->cache,
                         .checks = checks,
                         .firsts = firsts,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    stat(workspace->path, &checking.workspace);
    const bool checked = task_for(task, firsts->len, check_file, &checking, error);
    if (!save(checking.cache, checking.unsaved, checked ? error : NULL) || !checked) {
        for (size_t i = 0; i < count; i++)
            g_clear_pointer(&checks[i].problem, g_free);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const FileCheck *first = g_hash_table_lookup(seen, &keys[i]);
        if (first == &checks[i])
            continue;
        checks[i].problem = g_strdup(first->problem);
        checks[i].missing = first->missing;
        checks[i].changed =
            !first->problem && !hash_equal(checks[i].facts->stamp, first->facts->stamp);
        if (checks[i].changed)
            *checks[i].facts = *first->facts;
    }
    return true;
}

bool files_survey(Workspace *workspace, Source *sources, Survey *surveys, size_t count, Task *task,
                  GError **error)
{
    g_autofree FileFacts *facts = g_new0(FileFacts, count);
    g_autofree FileCheck *checks = g_new0(FileCheck, count);
    for (size_t i = 0; i < count; i++)
        checks[i] = (FileCheck){.source = sources[i], .facts = &facts[i]};
    if (!files_check(workspace, checks, count, task, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        surveys[i] = facts[i].survey;
        sources[i].content = surveys[i].content;
        if (checks[i].problem)
            progress_notice(task->progress, NOTICE_FAILURE, "%s", checks[i].problem);
        g_free(checks[i].problem);
    }
    return true;
}
