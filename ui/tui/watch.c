#include "ui/tui/watch.h"

#include "db/datasets.h"
#include "db/jobs.h"
#include "db/learned.h"
#include "db/results.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* SQLite writes a commit before others can see it, so the watch pauses after an event, and looks
 * once more when the events have ended. */
enum { PAUSE_MS = 100, AGAIN_MS = 500 };

struct Watch {
    char *path, *name;
    void (*wake)(void *data);
    void *data;
    int events, poke;
    atomic_bool stopping;
    atomic_ulong owed; /* pokes that no look has followed yet */
    pthread_t thread;

    Workspace *workspace;
    struct stat opened;
    int64_t revision;
    bool busy;

    pthread_mutex_t lock; /* over the rest */
    Overview latest;
    News news;
};

void overview_clear(Overview *overview)
{
    table_free(overview->jobs);
    for (size_t i = 0; i < G_N_ELEMENTS(overview->names); i++)
        g_strfreev(overview->names[i]);
    *overview = (Overview){0};
}

/* Moves what `from` has. */
static void overview_update(Overview *overview, Overview *from)
{
    if (from->jobs) {
        table_free(overview->jobs);
        overview->jobs = g_steal_pointer(&from->jobs);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(from->names); i++) {
        if (from->names[i]) {
            g_strfreev(overview->names[i]);
            overview->names[i] = g_steal_pointer(&from->names[i]);
        }
    }
}

bool job_row_is_active(const Table *jobs, size_t row)
{
    const char *state = table_get(jobs, row, "state").text;
    return !g_strcmp0(state, job_state_name(JOB_RUNNING)) ||
           !g_strcmp0(state, job_state_name(JOB_QUEUED));
}

/* The first column, newest first. */
static GStrv ids_of(const Table *table)
{
    const size_t count = table ? table_rows(table) : 0;
    GStrv ids = g_new0(char *, count + 1);
    CellBuffer buffer;
    for (size_t i = 0; i < count; i++)
        ids[i] = g_strdup(table_format(table, count - 1 - i, 0, &buffer));
    return ids;
}

static GStrv feature_names(Workspace *workspace)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree const char **built_in = feature_set_names();
    g_strv_builder_addv(builder, built_in);
    g_autoptr(GArray) imported = imported_list(workspace, NULL);
    for (guint i = 0; imported && i < imported->len; i++)
        g_strv_builder_add(builder, g_array_index(imported, Imported, i).name);
    return g_strv_builder_end(builder);
}

/* The file may have come into being, or been replaced. */
static bool reopen(Watch *watch)
{
    struct stat now = {0};
    stat(watch->path, &now);
    if (watch->workspace && now.st_ino == watch->opened.st_ino)
        return false;
    workspace_close(watch->workspace);
    watch->workspace = workspace_open(watch->path, WORKSPACE_READ, NULL);
    const bool replaced = now.st_ino != watch->opened.st_ino;
    watch->opened = now;
    return replaced;
}

/* Errors are left to the views, which meet them too. */
static void look(Watch *watch)
{
    const bool replaced = reopen(watch);
    Workspace *workspace = watch->workspace;
    if (!workspace) {
        watch->busy = false;
        return;
    }
    const int64_t revision = workspace_revision(workspace);
    const bool changed = replaced || revision != watch->revision;
    if (!changed && !watch->busy)
        return;
    watch->revision = revision;
    Overview found = {.jobs = job_list(workspace, NULL)};
    watch->busy = false;
    for (size_t row = 0; found.jobs && row < table_rows(found.jobs); row++)
        watch->busy |= job_row_is_active(found.jobs, row);
    if (changed) {
        g_autoptr(Table) results = result_list(workspace, NULL);
        found.names[VALUE_DATASET] = dataset_names(workspace, NULL);
        found.names[VALUE_DICTIONARY] = dictionary_names(workspace, NULL);
        found.names[VALUE_MODEL] = model_names(workspace, NULL);
        found.names[VALUE_FEATURES] = feature_names(workspace);
        found.names[VALUE_RESULT] = ids_of(results);
        found.names[VALUE_JOB] = ids_of(found.jobs);
    }
    pthread_mutex_lock(&watch->lock);
    overview_update(&watch->latest, &found);
    watch->news = MAX(watch->news, changed ? NEWS_CHANGED : NEWS_JOBS);
    pthread_mutex_unlock(&watch->lock);
    watch->wake(watch->data);
}

/* Whether the database or its log was written. Readers create and delete files too. */
static bool read_events(const Watch *watch)
{
    _Alignas(struct inotify_event) char buffer[4096];
    bool written = false;
    for (ssize_t size; (size = read(watch->events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            if (!event->len || !g_str_has_prefix(event->name, watch->name))
                continue;
            const char *suffix = event->name + strlen(watch->name);
            written |= !*suffix || (g_str_equal(suffix, "-wal") && event->mask & IN_MODIFY);
        }
    }
    return written;
}

static void *keep_watch(void *data)
{
    Watch *watch = data;
    for (bool unsettled = false; !watch->stopping;) {
        struct pollfd sources[] = {{watch->poke, POLLIN, 0}, {watch->events, POLLIN, 0}};
        const bool due = unsettled || watch->busy;
        poll(sources, G_N_ELEMENTS(sources), due ? AGAIN_MS : -1);
        if (sources[1].revents)
            poll(sources, 1, PAUSE_MS);
        eventfd_t pokes = 0;
        eventfd_read(watch->poke, &pokes);
        const bool written = read_events(watch);
        if (!watch->stopping && (due || written || pokes))
            look(watch);
        if (pokes) {
            watch->owed -= pokes;
            watch->wake(watch->data);
        }
        unsettled = written || (unsettled && sources[1].revents);
    }
    workspace_close(watch->workspace);
    return NULL;
}

Watch *watch_new(const char *path, void (*wake)(void *data), void *data)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : path);
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){
        .path = g_strdup(path),
        .name = g_path_get_basename(real ? real : path),
        .wake = wake,
        .data = data,
        .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
        .poke = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .revision = -1,
    };
    inotify_add_watch(watch->events, folder, IN_MODIFY | IN_CREATE | IN_MOVED_TO | IN_DELETE);
    pthread_mutex_init(&watch->lock, NULL);
    watch_poke(watch);
    if (pthread_create(&watch->thread, NULL, keep_watch, watch))
        g_error("cannot start a thread");
    return watch;
}

void watch_free(Watch *watch)
{
    watch->stopping = true;
    watch_poke(watch);
    pthread_join(watch->thread, NULL);
    pthread_mutex_destroy(&watch->lock);
    overview_clear(&watch->latest);
    close(watch->events);
    close(watch->poke);
    g_free(watch->path);
    g_free(watch->name);
    g_free(watch);
}

void watch_poke(Watch *watch)
{
    watch->owed++;
    eventfd_write(watch->poke, 1);
}

bool watch_is_current(Watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    const bool current = !watch->owed && watch->news == NEWS_NONE;
    pthread_mutex_unlock(&watch->lock);
    return current;
}

News watch_take(Watch *watch, Overview *overview)
{
    pthread_mutex_lock(&watch->lock);
    const News news = watch->news;
    watch->news = NEWS_NONE;
    overview_update(overview, &watch->latest);
    pthread_mutex_unlock(&watch->lock);
    return news;
}
