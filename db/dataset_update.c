#include "db/dataset_update.h"

#include "db/dataset_remarks.h"
#include "db/dataset_scan.h"
#include "src/base/path.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Workspace *workspace;
    const char *name;
    bool force; /* drop other origins, and whatever is gone */
    Roster *fresh;
    Roster *old;    /* as it is within the transaction */
    Member **heirs; /* for each old member, the fresh one that takes its place */
    bool *scanned;  /* for each old origin, whether a fresh one does */
    size_t added, changed, moved, gone;
} Update;

static Hash key_of_id(int64_t id)
{
    return hash_number(hash_of("id"), (double)id);
}

static Hash key_of_given(const DatasetOrigin *given)
{
    const Hash key = hash_text(hash_of(given->path), given->label ? given->label : "");
    return hash_text(key, given->match ? given->match : "");
}

/* Each origin under both of those keys. With a file for each, a dataset has thousands. */
static GHashTable *index_origins(const Roster *roster)
{
    GHashTable *index = g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    for (size_t i = roster->origins->len; i-- > 0;) {
        Origin *origin = roster_origin(roster, i);
        const Hash keys[] = {key_of_id(origin->id), key_of_given(&origin->given)};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            g_hash_table_insert(index, g_memdup2(&keys[k], sizeof keys[k]), origin);
    }
    return index;
}

static const Origin *find_origin(GHashTable *index, Hash key)
{
    return g_hash_table_lookup(index, &key);
}

static bool is_affected(const Update *update, const Member *old)
{
    return update->force || update->scanned[old->origin];
}

typedef enum { BY_BOTH, BY_SOUND, BY_NAME } Likeness;

static Hash likeness_key(const Roster *roster, const Member *member, Likeness by)
{
    const Hash name =
        hash_number(hash_number(member_listed_as(roster, member), member->start_s), member->end_s);
    if (by == BY_NAME || (by == BY_SOUND && !member->facts.survey.rate))
        return name;
    return by == BY_SOUND ? member_sound(member) : hash_join(name, member_sound(member));
}

/* Old members with one key form a chain, and are taken in order. */
static void match(Update *update, Likeness by)
{
    const size_t count = update->old->members->len;
    g_autofree Hash *keys = g_new(Hash, count);
    g_autofree Hash **next = g_new(Hash *, count);
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = count; i-- > 0;) {
        const Member *old = roster_member(update->old, i);
        if (update->heirs[i] || !is_affected(update, old))
            continue;
        keys[i] = likeness_key(update->old, old, by);
        next[i] = g_hash_table_lookup(firsts, &keys[i]);
        g_hash_table_insert(firsts, &keys[i], &keys[i]);
    }
    for (size_t i = 0; i < update->fresh->members->len; i++) {
        Member *member = roster_member(update->fresh, i);
        if (member->id)
            continue;
        const Hash key = likeness_key(update->fresh, member, by);
        Hash *first = g_hash_table_lookup(firsts, &key);
        if (!first)
            continue;
        const Member *old = roster_member(update->old, first - keys);
        g_hash_table_insert(firsts, first, next[first - keys]);
        update->heirs[first - keys] = member;
        member->id = old->id;
        update->changed += by == BY_NAME;
        update->moved += by != BY_NAME && !g_str_equal(member->path, old->path);
    }
}

/* An unmounted disk looks like a whole origin or class whose files have all vanished. */
static void check_mounted(const Update *update, Sql *sql)
{
    g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < update->old->members->len; i++) {
            const Member *old = roster_member(update->old, i), *heir = update->heirs[i];
            if (old->problem || !is_affected(update, old))
                continue;
            g_autofree char *key = g_strdup_printf("%u %s", old->origin, old->label);
            if (g_hash_table_contains(present, key))
                continue;
            if (pass == 1)
                fail(sql_error(sql),
                     "every file of the class '%s' is gone, such as %s, so nothing was changed. "
                     "Mount their disk, or name their new folder with `dataset rescan %s FOLDER`; "
                     "--force drops them",
                     old->label, old->path, update->name);
            else if ((heir && !heir->problem) || access(heir ? heir->path : old->path, F_OK) == 0)
                g_hash_table_add(present, g_steal_pointer(&key));
        }
}

/* A clip that the user has relabelled or excluded waits for its file to come back. */
static void retire(Update *update, Sql *sql)
{
    for (size_t i = 0; i < update->old->members->len; i++) {
        Member old = *roster_member(update->old, i);
        if (update->heirs[i] || !is_affected(update, &old))
            continue;
        update->gone += !old.problem;
        if (update->force || !(old.relabel || old.excluded) || access(old.path, F_OK) == 0) {
            sql_run(sql, "DELETE FROM clip WHERE id = ?", as_int(old.id));
            continue;
        }
        g_autofree char *problem = g_strconcat(old.path, ": it is gone", NULL);
        sql_run(sql, "UPDATE clip SET problem = ?, path = ? WHERE id = ?", as_text(problem),
                as_text(old.path), as_int(old.id));
    }
}

static void write_dataset(Update *update, Sql *sql)
{
    Roster *fresh = update->fresh;
    fresh->id = update->old->id ? update->old->id
                                : sql_insert(sql, "INSERT INTO dataset (name) VALUES (?)",
                                             as_text(update->name));
    retire(update, sql);
    for (size_t i = 0; i < fresh->origins->len; i++)
        roster_write_origin(update->workspace, fresh, roster_origin(fresh, i));
    for (size_t i = 0; i < fresh->members->len; i++) {
        update->added += !roster_member(fresh, i)->id;
        roster_write_member(sql, fresh, i);
    }
    for (size_t i = 0; i < update->old->origins->len && update->force; i++) {
        const int64_t id = roster_origin(update->old, i)->id;
        sql_run(sql,
                "DELETE FROM origin WHERE id = ?1"
                " AND NOT EXISTS (SELECT 1 FROM clip WHERE origin = ?1)",
                as_int(id));
    }
}

/* Reads the dataset again, since another process may have changed it during the scan. */
static bool commit(Update *update, GError **error)
{
    Sql *sql = workspace_write(update->workspace);
    g_autoptr(Roster) old = roster_read(update->workspace, update->name);
    g_autofree Member **heirs = g_new0(Member *, old->members->len);
    g_autofree bool *scanned = g_new0(bool, old->origins->len);
    g_autoptr(GHashTable) index = index_origins(old);
    update->old = old;
    update->heirs = heirs;
    update->scanned = scanned;
    for (size_t i = 0; i < update->fresh->origins->len; i++) {
        Origin *origin = roster_origin(update->fresh, i);
        const Origin *same = find_origin(index, key_of_id(origin->id));
        same = same ? same : find_origin(index, key_of_given(&origin->given));
        origin->id = same ? same->id : 0;
        if (same)
            scanned[same - roster_origin(old, 0)] = true;
    }
    for (Likeness by = BY_BOTH; by <= BY_NAME; by++)
        match(update, by);
    if (!update->force)
        check_mounted(update, sql);
    write_dataset(update, sql);
    update->old = NULL;
    update->heirs = NULL;
    update->scanned = NULL;
    return sql_end(sql, error);
}

static const Member *first_usable(const Roster *roster)
{
    for (size_t i = 0; i < roster->members->len; i++)
        if (!roster_member(roster, i)->problem)
            return roster_member(roster, i);
    return NULL;
}

static bool run_update(Update *update, const Roster *known, Task *task, GError **error)
{
    Roster *fresh = update->fresh;
    g_autoptr(GError) fault = NULL;
    if (roster_scan(update->workspace, fresh, known, update->force, task, &fault) &&
        !first_usable(fresh))
        fail(&fault, "no clip of '%s' can be read (%s)", update->name,
             fresh->members->len ? roster_member(fresh, 0)->problem : "its files are gone");
    if (fault && roster_origin(fresh, 0)->id && error_is(fault, ERROR_FAILED))
        return fail(error,
                    "%s. Nothing was changed; is the disk mounted? `dataset rescan %s FOLDER` "
                    "takes a new place",
                    fault->message, update->name);
    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (!task_check(task, error) || !commit(update, error))
        return false;
    g_autoptr(Roster) stored = roster_load(update->workspace, update->name, error);
    if (!stored)
        return false;
    g_autoptr(GHashTable) scanned = index_origins(fresh);
    for (size_t i = 0; i < stored->members->len; i++) {
        const Member *member = roster_member(stored, i);
        if (member->state == CLIP_UNREADABLE &&
            find_origin(scanned, key_of_id(roster_origin(stored, member->origin)->id)))
            progress_notice(task->progress, NOTICE_FAILURE, "%s", member->problem);
    }
    if (known->id)
        progress_notice(task->progress, NOTICE_INFO,
                        "%s: %zu new, %zu changed, %zu moved, %zu gone", update->name,
                        update->added, update->changed, update->moved, update->gone);
    roster_remark(stored, task->progress);
    return true;
}

bool dataset_add(Workspace *workspace, const char *name, const DatasetOrigin *origins, size_t count,
                 AddMode mode, Task *task, GError **error)
{
    g_assert(count > 0);
    Sql *sql = workspace_read(workspace);
    g_autoptr(Roster) known = roster_read(workspace, name), fresh = roster_new();
    if (!sql_end(sql, error))
        return false;
    g_autoptr(GHashTable) index = index_origins(known);
    g_autoptr(GHashTable) named = g_hash_table_new(hash_key_bucket, hash_key_equal);
    g_autofree Hash *keys = g_new(Hash, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_canonicalize_filename(origins[i].path, NULL);
        Origin origin = {.given = origins[i]};
        origin.given.path = roster_keep(fresh, path);
        keys[i] = key_of_given(&origin.given);
        const Origin *same = find_origin(index, keys[i]);
        if (!same && known->origins->len && mode == ADD_SAME)
            return fail(error,
                        "there is already a dataset '%s', made from %s; --append adds to it, and "
                        "--force replaces it",
                        name, roster_origin(known, 0)->given.path);
        origin.id = same ? same->id : 0;
        if (g_hash_table_add(named, &keys[i]))
            g_array_append_val(fresh->origins, origin);
    }
    Update update = {workspace, name, mode == ADD_REPLACE, .fresh = fresh};
    return run_update(&update, known, task, error);
}

static char *common_root(const Roster *roster)
{
    char *root = origin_root(roster_origin(roster, 0));
    for (size_t i = 1; i < roster->origins->len; i++)
        while (!path_is_within(roster_origin(roster, i)->given.path, root)) {
            g_autofree char *child = root;
            root = g_path_get_dirname(child);
        }
    return root;
}

static void move_origins(Roster *roster, const char *to)
{
    g_autofree char *from = common_root(roster), *root = g_canonicalize_filename(to, NULL);
    const bool is_manifest = roster->origins->len == 1 && g_file_test(root, G_FILE_TEST_IS_REGULAR);
    for (size_t i = 0; i < roster->origins->len; i++) {
        DatasetOrigin *given = &roster_origin(roster, i)->given;
        const char *rest = given->path + strnlen(given->path, strlen(from));
        g_autofree char *path = g_build_filename(root, is_manifest ? "" : rest, NULL);
        given->path = roster_keep(roster, path);
    }
}

bool dataset_rescan(Workspace *workspace, const char *name, const char *root, bool force,
                    Task *task, GError **error)
{
    g_autoptr(Roster) known = roster_load(workspace, name, error), fresh = roster_new();
    if (!known)
        return false;
    if (!known->origins->len)
        return fail(error, "%s: the dataset '%s' is damaged", workspace->path, name);
    g_array_append_vals(fresh->origins, known->origins->data, known->origins->len);
    if (root)
        move_origins(fresh, root);
    Update update = {workspace, name, force, .fresh = fresh};
    return run_update(&update, known, task, error);
}
