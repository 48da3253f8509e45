#include "db/roster.h"

#include "src/audio/duration.h"
#include "src/formats/label.h"
#include "src/formats/text.h"

#include <string.h>

Roster *roster_new(void)
{
    Roster *roster = g_new0(Roster, 1);
    roster->origins = g_array_new(false, false, sizeof(Origin));
    roster->members = g_array_new(false, false, sizeof(Member));
    roster->texts = g_string_chunk_new(65536);
    return roster;
}

void roster_free(Roster *roster)
{
    if (!roster)
        return;
    g_array_unref(roster->origins);
    g_array_unref(roster->members);
    g_string_chunk_free(roster->texts);
    g_free(roster);
}

const char *roster_keep(Roster *roster, const char *text)
{
    return text ? g_string_chunk_insert(roster->texts, text) : NULL;
}

static const char *keep_located(Roster *roster, const Workspace *workspace, const char *path,
                                const char *home)
{
    g_autofree char *located = workspace_locate(workspace, path, home);
    return roster_keep(roster, located);
}

static void read_members(Roster *roster, Workspace *workspace, int64_t origin, const char *home)
{
    Query *it = sql_query(workspace->sql,
                          "SELECT id, name, path, label, group_name, fold, start_s, end_s, size,"
                          " stamp, content, length_s, rate, codec, silent, problem, relabel,"
                          " excluded FROM clip WHERE origin = ? ORDER BY place",
                          as_int(origin));
    while (sql_next(workspace->sql, it)) {
        Member member = {
            .id = column_int(it, 0),
            .origin = roster->origins->len - 1,
            .name = roster_keep(roster, column_text(it, 1)),
            .path = keep_located(roster, workspace, column_text(it, 2), home),
            .label = roster_keep(roster, column_text(it, 3)),
            .group = roster_keep(roster, column_optional(it, 4)),
            .fold = roster_keep(roster, column_optional(it, 5)),
            .start_s = fmax(column_real(it, 6), 0),
            .end_s = fmax(column_real(it, 7), 0),
            .facts = {column_int(it, 8),
                      column_hash(it, 9),
                      {.content = column_hash(it, 10),
                       .seconds = fmax(column_real(it, 11), 0),
                       .rate = (int)column_int(it, 12),
                       .silent = column_int(it, 14)}},
            .problem = roster_keep(roster, column_optional(it, 15)),
            .relabel = roster_keep(roster, column_optional(it, 16)),
            .excluded = column_int(it, 17),
        };
        g_strlcpy(member.facts.survey.codec, column_text(it, 13), sizeof member.facts.survey.codec);
        g_array_append_val(roster->members, member);
    }
}

Roster *roster_read(Workspace *workspace, const char *name)
{
    Sql *sql = workspace->sql;
    Roster *roster = roster_new();
    roster->id = sql_int(sql, "SELECT id FROM dataset WHERE name = ?", as_text(name));
    Query *it = sql_query(sql,
                          "SELECT id, path, home, is_folder, label, pattern, group_by, channel,"
                          " track FROM origin WHERE dataset = ? ORDER BY id",
                          as_int(roster->id));
    while (sql_next(sql, it)) {
        const Origin origin = {
            column_int(it, 0),
            {.path = keep_located(roster, workspace, column_text(it, 1), column_text(it, 2)),
             .label = roster_keep(roster, column_optional(it, 4)),
             .match = roster_keep(roster, column_optional(it, 5)),
             .group_by = roster_keep(roster, column_optional(it, 6)),
             .channel = (int)column_int(it, 7),
             .track = (int)column_int(it, 8)},
            column_int(it, 3),
        };
        g_array_append_val(roster->origins, origin);
        read_members(roster, workspace, origin.id, column_text(it, 2));
    }
    return roster;
}

Roster *roster_load(Workspace *workspace, const char *name, GError **error)
{
    Sql *sql = workspace_read(workspace);
    g_autoptr(Roster) roster = roster_read(workspace, name);
    if (!roster->id)
        sql_fail_unknown(sql, "dataset", name, DATASET_NAMES);
    if (!sql_end(sql, error))
        return NULL;
    roster_settle(roster);
    return g_steal_pointer(&roster);
}

void roster_write_origin(Workspace *workspace, const Roster *roster, Origin *origin)
{
    const DatasetOrigin *given = &origin->given;
    origin->id = sql_int(
        workspace->sql,
        "INSERT INTO origin VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        " ON CONFLICT (id) DO UPDATE SET (path, home, is_folder, label, pattern, group_by,"
        " channel, track) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) RETURNING id",
        as_int(origin->id), as_int(roster->id), as_text(given->path), as_text(workspace->folder),
        as_int(origin->is_folder), as_text(given->label), as_text(given->match),
        as_text(given->group_by), as_int(given->channel), as_int(given->track));
}

#define LISTED_COLUMNS                                                                           \
    "(origin, place, name, path, label, group_name, fold, start_s, end_s, size, stamp, content," \
    " length_s, rate, codec, silent, problem)"
#define LISTED_VALUES \
    "(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)"

/* Most rows of a rescan are as they were, and comparing costs less than writing. */
void roster_write_member(Sql *sql, const Roster *roster, size_t index)
{
    const Member *it = roster_member(roster, index);
    const Survey *survey = &it->facts.survey;
    sql_run(sql,
            it->id ? "UPDATE clip SET " LISTED_COLUMNS " = " LISTED_VALUES
                     " WHERE id = ?1 AND " LISTED_COLUMNS " IS NOT " LISTED_VALUES
                   : "INSERT INTO clip VALUES (nullif(?, 0),?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            as_int(it->id), as_int(roster_origin(roster, it->origin)->id), as_int((int64_t)index),
            as_text(it->name), as_text(it->path), as_text(it->label), as_text(it->group),
            as_text(it->fold), as_real(it->start_s), as_real(it->end_s), as_int(it->facts.size),
            as_hash(it->facts.stamp), as_hash(survey->content), as_real(survey->seconds),
            as_int(survey->rate), as_text(survey->codec), as_int(survey->silent),
            as_text(it->problem), as_text(it->relabel), as_int(it->excluded));
}

Source member_source(const Roster *roster, const Member *member)
{
    const DatasetOrigin *origin = &roster_origin(roster, member->origin)->given;
    return (Source){member->path,    member->facts.survey.content,
                    origin->channel, origin->track,
                    member->start_s, member->end_s};
}

double member_seconds(const Member *member)
{
    return source_seconds(&(Source){.start_s = member->start_s, .end_s = member->end_s},
                          member->facts.survey.seconds);
}

Hash member_sound(const Member *member)
{
    const double span[] = {member->start_s, member->end_s};
    return hash_bytes(member->facts.survey.content, span, sizeof span);
}

char *origin_root(const Origin *origin)
{
    return origin->is_folder ? g_strdup(origin->given.path)
                             : g_path_get_dirname(origin->given.path);
}

/* What goes before the names and groups of each origin's clips: nothing if all share one root, else
 * the root's name, numbered where two are alike. Origins under one root, such as a corpus's two
 * manifests, share their groups, since keeping them apart could split a speaker. */
static GPtrArray *prefixes_of(Roster *roster)
{
    g_autoptr(GHashTable) by_root = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *prefixes = g_ptr_array_new();
    for (size_t i = 0; i < roster->origins->len; i++) {
        g_autofree char *root = origin_root(roster_origin(roster, i));
        char *prefix = g_hash_table_lookup(by_root, root);
        if (!prefix) {
            g_autofree char *base = g_path_get_basename(root);
            g_autofree char *numbered = g_strdup_printf("%s~%zu", base, i + 1);
            prefix =
                (char *)roster_keep(roster, g_hash_table_contains(taken, base) ? numbered : base);
            g_hash_table_add(taken, prefix);
            g_hash_table_insert(by_root, g_steal_pointer(&root), prefix);
        }
        g_ptr_array_add(prefixes, prefix);
    }
    if (g_hash_table_size(by_root) == 1)
        memset((void *)prefixes->pdata, 0, prefixes->len * sizeof(void *));
    return prefixes;
}

static const char *prefixed(Roster *roster, const char *prefix, const char *text)
{
    if (!prefix || !text)
        return text;
    g_autofree char *joined = g_strconcat(prefix, "/", text, NULL);
    return roster_keep(roster, joined);
}

/* All spellings of a label are one class, under the one that comes first. */
static const char *class_of(Roster *roster, GHashTable *classes, const char *label)
{
    char *class = g_hash_table_lookup(classes, label);
    if (class)
        return class;
    g_autofree char *text = text_from_bytes(label), *folded = label_key(text);
    class = g_hash_table_lookup(classes, folded);
    if (!class)
        class = (char *)label;
    g_hash_table_insert(classes, (char *)roster_keep(roster, folded), class);
    g_hash_table_insert(classes, (char *)label, class);
    return class;
}

static ClipState state_alone(const Member *member)
{
    if (member->excluded)
        return CLIP_EXCLUDED;
    if (member->problem)
        return CLIP_UNREADABLE;
    return member->facts.survey.silent ? CLIP_SILENT : CLIP_OK;
}

void roster_settle(Roster *roster)
{
    g_autoptr(GPtrArray) prefixes = prefixes_of(roster);
    g_autoptr(GHashTable) classes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) heard = g_hash_table_new(hash_key_bucket, hash_key_equal);
    g_autofree Hash *sounds = g_new(Hash, roster->members->len);
    for (size_t i = 0; i < roster->members->len; i++)
        roster_member(roster, i)->class =
            class_of(roster, classes, roster_member(roster, i)->label);
    for (size_t i = 0; i < roster->members->len; i++) {
        Member *member = roster_member(roster, i);
        const char *prefix = prefixes->pdata[member->origin];
        member->file = prefixed(roster, prefix, member->name);
        member->full_group = prefixed(roster, prefix, member->group);
        if (member->relabel)
            member->class = class_of(roster, classes, member->relabel);
        member->state = state_alone(member);
        member->twin = NULL;
        if (member->state != CLIP_OK)
            continue;
        sounds[i] = member_sound(member);
        member->twin = g_hash_table_lookup(heard, &sounds[i]);
        if (member->twin)
            member->state = CLIP_DUPLICATE;
        else
            g_hash_table_insert(heard, &sounds[i], (char *)member->file);
    }
}

Corpus *roster_corpus(const Roster *roster, const char *name)
{
    Corpus *corpus = corpus_new(name);
    for (size_t i = 0; i < roster->members->len; i++) {
        const Member *it = roster_member(roster, i);
        if (member_is_used(it))
            corpus_add(corpus, member_source(roster, it), it->file, member_seconds(it), it->class,
                       it->full_group, it->fold);
    }
    corpus_finish(corpus);
    return corpus;
}
