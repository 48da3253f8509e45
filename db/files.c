#include "db/files.h"

#include "db/connection.h"
#include "db/datasets.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SURVEY_TYPE "(ttdiisb)"

typedef struct {
    Store *store;
    struct stat workspace;
    FileCheck *checks;
    GArray *firsts; /* size_t: the first check of each file */
} Checking;

static Hash file_key(const Source *source)
{
    const Hash key = hash_text(hash_of("survey 1"), source->path);
    return hash_number(hash_number(key, source->channel), source->track);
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

static bool remember(Store *store, Hash key, const Survey *survey, GError **error)
{
    return store_put(store, key,
                     g_variant_new(SURVEY_TYPE, survey->content.low, survey->content.high,
                                   survey->seconds, survey->rate, survey->channels, survey->codec,
                                   (gboolean)survey->silent),
                     error);
}

/* The times are taken before the samples, so that a change during the survey shows next time. */
static bool check_file(Task *task, size_t item, void *data, GError **error)
{
    const Checking *checking = data;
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

    Store *store = S_ISREG(status.st_mode) ? checking->store : NULL;
    const Hash key = hash_join(file_key(&check->source), stamp);
    Survey survey = {0};
    if (!recall(store, key, &survey)) {
        g_autoptr(GError) fault = NULL;
        if (!source_survey(&check->source, &survey, task->progress, &fault)) {
            if (error_is(fault, ERROR_CANCELLED))
                return task_check(task, error);
            check->problem = g_strdup(fault->message);
            return true;
        }
        if (!remember(store, key, &survey, error))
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
    Checking checking = {.store = workspace_store(workspace), .checks = checks, .firsts = firsts};
    stat(workspace->path, &checking.workspace);
    if (!task_for(task, firsts->len, check_file, &checking, error)) {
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
