#include "db/dataset_scan.h"

#include "src/formats/listing.h"

#include <sys/stat.h>

Hash member_listed_as(const Roster *roster, const Member *member)
{
    return hash_number(hash_of(member->name), (double)roster_origin(roster, member->origin)->id);
}

static bool is_the_workspace(const Workspace *workspace, const struct stat *status)
{
    struct stat own;
    return stat(workspace->path, &own) == 0 && own.st_ino == status->st_ino &&
           own.st_dev == status->st_dev;
}

static bool list_origin(Workspace *workspace, Roster *fresh, guint index, bool force,
                        Progress *progress, GError **error)
{
    Origin *origin = roster_origin(fresh, index);
    const DatasetOrigin *given = &origin->given;
    struct stat status;
    if (stat(given->path, &status) != 0)
        return (force && origin->id) || fail_errno(error, given->path);
    if (is_the_workspace(workspace, &status))
        return fail(error, "%s: this is the workspace, and no manifest", given->path);
    origin->is_folder = S_ISDIR(status.st_mode);
    const ListingRules rules = {
        .group_by = given->group_by, .label = given->label, .match = given->match};
    g_autoptr(Listing) listing = listing_choose(given->path, rules, progress, error);
    if (!listing)
        return false;
    for (size_t i = 0; i < listing->entries->len; i++) {
        const ListingEntry *entry = &g_array_index(listing->entries, ListingEntry, i);
        const Member member = {.origin = index,
                               .name = roster_keep(fresh, entry->name),
                               .path = roster_keep(fresh, entry->path),
                               .label = roster_keep(fresh, entry->label),
                               .group = roster_keep(fresh, entry->group),
                               .fold = roster_keep(fresh, entry->fold),
                               .start_s = entry->start_s,
                               .end_s = entry->end_s};
        g_array_append_val(fresh->members, member);
    }
    listing_note_passed_over(given->path, listing->passed_over, progress);
    return true;
}

static void recall_facts(Roster *fresh, const Roster *old)
{
    g_autofree Hash *keys = g_new(Hash, old->members->len);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = 0; i < old->members->len; i++) {
        keys[i] = member_listed_as(old, roster_member(old, i));
        g_hash_table_insert(known, &keys[i], roster_member(old, i));
    }
    for (size_t i = 0; i < fresh->members->len; i++) {
        Member *member = roster_member(fresh, i);
        const Hash key = member_listed_as(fresh, member);
        const Member *before = g_hash_table_lookup(known, &key);
        if (before)
            member->facts = before->facts;
    }
}

/* A manifest still names a file's old place. So the audio under its folder is searched for the
 * `lost` members' content; only files of the right size are decoded. */
static bool find_lost(Workspace *workspace, Roster *fresh, const GPtrArray *lost, Task *task,
                      GError **error)
{
    const Member *first = lost->pdata[0];
    g_autofree char *root = origin_root(roster_origin(fresh, first->origin));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    size_t passed_over = 0;
    listing_find_audio(root, paths, &passed_over, task->progress, NULL);
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < lost->len; i++)
        g_hash_table_add(sizes, &((Member *)lost->pdata[i])->facts.size);

    g_autofree FileFacts *facts = g_new0(FileFacts, paths->len);
    g_autofree FileCheck *checks = g_new0(FileCheck, paths->len);
    size_t count = 0;
    for (size_t i = 0; i < paths->len; i++) {
        struct stat status;
        if (stat(paths->pdata[i], &status) != 0 ||
            !g_hash_table_contains(sizes, &(int64_t){status.st_size}))
            continue;
        checks[count] = (FileCheck){member_source(fresh, first), .facts = &facts[count]};
        checks[count++].source.path = paths->pdata[i];
    }
    Task part = task_part(task, 0);
    if (!files_check(workspace, checks, count, &part, error))
        return false;
    g_autoptr(GHashTable) by_content = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = 0; i < count; i++) {
        if (!checks[i].problem)
            g_hash_table_insert(by_content, &facts[i].survey.content, &checks[i]);
        g_free(checks[i].problem);
    }
    for (size_t i = 0; i < lost->len; i++) {
        Member *member = lost->pdata[i];
        const FileCheck *found = g_hash_table_lookup(by_content, &member->facts.survey.content);
        if (found) {
            member->path = roster_keep(fresh, found->source.path);
            member->facts = *found->facts;
            member->problem = NULL;
        }
    }
    return true;
}

static bool survey_members(Workspace *workspace, Roster *fresh, Task *task, GError **error)
{
    const size_t count = fresh->members->len;
    g_autofree FileCheck *checks = g_new0(FileCheck, count);
    for (size_t i = 0; i < count; i++) {
        Member *member = roster_member(fresh, i);
        checks[i] = (FileCheck){member_source(fresh, member), .facts = &member->facts};
    }
    if (!files_check(workspace, checks, count, task, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        roster_member(fresh, i)->problem = roster_keep(fresh, checks[i].problem);
        g_free(checks[i].problem);
    }
    for (size_t i = 0; i < count;) {
        const guint origin = roster_member(fresh, i)->origin;
        g_autoptr(GPtrArray) lost = g_ptr_array_new();
        for (; i < count && roster_member(fresh, i)->origin == origin; i++)
            if (checks[i].missing && checks[i].facts->size)
                g_ptr_array_add(lost, roster_member(fresh, i));
        if (lost->len && !find_lost(workspace, fresh, lost, task, error))
            return false;
    }
    return true;
}

static void check_span(Roster *fresh, Member *member)
{
    if (member->problem || member->start_s == 0 || member_seconds(member) > 0)
        return;
    g_autofree char *problem =
        g_strdup_printf("%s: a clip starts at %g s, but the recording ends at %g s", member->path,
                        member->start_s, member->facts.survey.seconds);
    member->problem = roster_keep(fresh, problem);
}

bool roster_scan(Workspace *workspace, Roster *fresh, const Roster *old, bool force, Task *task,
                 GError **error)
{
    progress_set_stage(task->progress, "listing files");
    for (guint i = 0; i < fresh->origins->len; i++)
        if (!list_origin(workspace, fresh, i, force, task->progress, error))
            return false;
    recall_facts(fresh, old);
    progress_set_stage(task->progress, "reading %u clips", fresh->members->len);
    if (!survey_members(workspace, fresh, task, error))
        return false;
    for (size_t i = 0; i < fresh->members->len; i++)
        check_span(fresh, roster_member(fresh, i));
    return true;
}
