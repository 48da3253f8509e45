#include "ui/tui/datasets/edits.h"

#include "db/datasets.h"
#include "db/jobs.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"

#include <inttypes.h>
#include <string.h>

/* The clips that had one label before. */
typedef struct {
    GArray *ids;    /* int64_t */
    GString *names; /* as the commands take them, each ending with a NUL */
} Batch;

struct Edit {
    char *dataset, *label;
    bool excluded;
    GHashTable *batches; /* by former label; a single one, under "", when no label changes */
    size_t count;
};

typedef struct {
    Edit *edit;
    bool undoing;
    const char *directory;
} Applying;

static void batch_free(void *data)
{
    Batch *batch = data;
    g_array_unref(batch->ids);
    g_string_free(batch->names, true);
    g_free(batch);
}

static Batch *batch_for(Edit *edit, const char *label)
{
    Batch *batch = g_hash_table_lookup(edit->batches, label);
    if (!batch) {
        batch = g_new(Batch, 1);
        *batch = (Batch){g_array_new(false, false, sizeof(int64_t)), g_string_new(NULL)};
        g_hash_table_insert(edit->batches, g_strdup(label), batch);
    }
    return batch;
}

Edit *edit_new(const char *dataset, const Table *clips, const GArray *rows, const char *label,
               bool excluded)
{
    Edit *edit = g_rc_box_new0(Edit);
    *edit = (Edit){g_strdup(dataset), g_strdup(label), excluded,
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, batch_free), 0};
    const int changing = table_find(clips, label ? "label" : "state");
    const int file = table_find(clips, "file"), start = table_find(clips, "start");
    for (guint i = 0; i < rows->len; i++) {
        const size_t row = g_array_index(rows, uint32_t, i);
        const char *before = table_cell(clips, row, changing).text;
        if (!label && g_str_equal(before, "excluded") == excluded)
            continue;
        Batch *batch = batch_for(edit, label ? before : "");
        const int64_t id = (int64_t)table_cell(clips, row, 0).number;
        g_array_append_val(batch->ids, id);
        /* A file's name would stand for all its spans, so a span goes by its number. */
        if (isnan(table_cell(clips, row, start).number))
            g_string_append(batch->names, table_cell(clips, row, file).text);
        g_string_append_c(batch->names, 0);
        edit->count++;
    }
    return edit;
}

static void edit_clear(void *data)
{
    Edit *edit = data;
    g_free(edit->dataset);
    g_free(edit->label);
    g_hash_table_unref(edit->batches);
}

void edit_unref(void *edit)
{
    g_rc_box_release_full(edit, edit_clear);
}

/* The command that does the same, for the history. */
static char *line_of(const Edit *edit, const Batch *batch, const char *label, bool excluded)
{
    GString *line = g_string_new(label      ? "dataset relabel --"
                                 : excluded ? "dataset exclude --"
                                            : "dataset exclude --undo --");
    line_append_word(line, edit->dataset);
    if (label)
        line_append_word(line, label);
    const char *name = batch->names->str;
    for (guint i = 0; i < batch->ids->len; i++, name += strlen(name) + 1) {
        if (*name)
            line_append_word(line, name);
        else
            g_string_append_printf(line, " %" PRId64, g_array_index(batch->ids, int64_t, i));
    }
    return g_string_free(line, false);
}

static bool write_batch(Workspace *workspace, const Applying *work, const char *before,
                        const Batch *batch, GError **error)
{
    const Edit *edit = work->edit;
    const char *label = edit->label && work->undoing ? before : edit->label;
    const bool excluded = edit->excluded != work->undoing;
    const int64_t *clips = (const void *)batch->ids->data;
    g_autofree char *line = line_of(edit, batch, label, excluded);
    return (label ? dataset_relabel(workspace, clips, batch->ids->len, label, error)
                  : dataset_exclude(workspace, clips, batch->ids->len, excluded, error)) &&
           history_add(workspace, line, work->directory, error);
}

static bool write_edit(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    const Applying *work = data;
    Workspace *workspace = load_workspace(load, error);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, work->edit->batches);
    bool done = workspace;
    for (void *before, *batch; done && g_hash_table_iter_next(&iterator, &before, &batch);)
        done = write_batch(workspace, work, before, batch, error);
    return done;
}

static void written(View *view, void *data)
{
    const Applying *work = data;
    const Edit *edit = work->edit;
    bench_say(view->bench, "%s%zu clip%s %s%s%s", work->undoing ? "Undone: " : "", edit->count,
              plural(edit->count),
              edit->label      ? "relabelled as "
              : edit->excluded ? "excluded"
                               : "included again",
              edit->label ? edit->label : "", work->undoing ? "" : ". u undoes it.");
}

static void free_applying(void *data)
{
    edit_unref(((Applying *)data)->edit);
    g_free(data);
}

void edit_apply(View *view, Edit *edit, bool undoing)
{
    static const LoadOps OPS = {write_edit, written, free_applying, true};
    const Applying work = {g_rc_box_acquire(edit), undoing,
                           bench_invocation(view->bench)->directory};
    view_load(view, &OPS, g_memdup2(&work, sizeof work));
}
