/* A dataset's stored rows in memory, for the files that list, load, update and merge datasets. */
#pragma once

#include "db/connection.h"
#include "db/datasets.h"
#include "db/files.h"

#define DATASET_NAMES "SELECT name FROM dataset ORDER BY name"

typedef struct {
    int64_t id;
    DatasetOrigin given; /* with the path where it is now */
    bool is_folder;
} Origin;

typedef enum { CLIP_OK, CLIP_DUPLICATE, CLIP_SILENT, CLIP_UNREADABLE, CLIP_EXCLUDED } ClipState;

typedef struct {
    int64_t id;
    guint origin;                                   /* into the roster's origins */
    const char *name, *path, *label, *group, *fold; /* as listed */
    double start_s, end_s;
    FileFacts facts;
    const char *problem;
    const char *relabel;
    bool excluded;

    /* What roster_settle works out. */
    const char *file, *class, *full_group;
    ClipState state;
    const char *twin; /* the file that a duplicate repeats */
} Member;

typedef struct {
    int64_t id;
    GArray *origins; /* Origin */
    GArray *members; /* Member */
    GStringChunk *texts;
} Roster;

Roster *roster_new(void);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)
const char *roster_keep(Roster *roster, const char *text); /* NULL stays NULL */

/* Within the caller's transaction. The id is 0 if there is no such dataset. */
Roster *roster_read(Workspace *workspace, const char *name);

/* A transaction of its own, with the roster settled. An unknown name is an error. */
Roster *roster_load(Workspace *workspace, const char *name, GError **error);
void roster_settle(Roster *roster);

/* Within the caller's transaction. Each inserts a row whose id is 0, and updates any other; an
 * update leaves the relabel and the exclusion alone. */
void roster_write_origin(Workspace *workspace, const Roster *roster, Origin *origin);
void roster_write_member(Sql *sql, const Roster *roster, size_t index);

static inline Origin *roster_origin(const Roster *roster, size_t index)
{
    return &g_array_index(roster->origins, Origin, index);
}

static inline Member *roster_member(const Roster *roster, size_t index)
{
    return &g_array_index(roster->members, Member, index);
}

static inline bool member_is_used(const Member *member)
{
    return member->state <= CLIP_DUPLICATE;
}

Source member_source(const Roster *roster, const Member *member);
double member_seconds(const Member *member);
Hash member_sound(const Member *member); /* its content and span */

/* The folder that an origin's names are relative to; the caller frees it. */
char *origin_root(const Origin *origin);

/* The members that are in use. */
Corpus *roster_corpus(const Roster *roster, const char *name);
