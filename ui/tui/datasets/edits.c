#include "ui/tui/datasets/edits.h"

#include "db/datasets.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"

struct Edit {
    char *dataset, *label;
    bool excluded;
    GHashTable *clips; /* the former label, or "" when there is no new one, to the clips' ids */
    size_t count;
};

typedef struct {
    Edit *edit;
    bool undoing;
} Applying;

Edit *edit_new(const char *dataset, const Table *clips, const GArray *rows, const char *label,
               bool excluded)
{
    Edit *edit = g_rc_box_new0(Edit);
    *edit = (Edit){
        g_strdup(dataset), g_strdup(label), excluded,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref), 0};
    const size_t column = (size_t)table_find(clips, label ? "label" : "state");
    for (guint i = 0; i < rows->len; i++) {
        const size_t row = g_array_index(rows, uint32_t, i);
        const char *before = table_cell(clips, row, column).text;
        if (!label && g_str_equal(before, "excluded") == excluded)
            continue;
        GArray *ids = g_hash_table_lookup(edit->clips, label ? before : "");
        if (!ids)
            g_hash_table_insert(edit->clips, g_strdup(label ? before : ""),
                                ids = g_array_new(false, false, sizeof(int64_t)));
        g_array_append_vals(ids, &(int64_t){(int64_t)table_cell(clips, row, 0).number}, 1);
        edit->count++;
    }
    return edit;
}

static void edit_clear(void *data)
{
    Edit *edit = data;
    g_free(edit->dataset);
    g_free(edit->label);
    g_hash_table_unref(edit->clips);
}

void edit_unref(void *edit)
{
    g_rc_box_release_full(edit, edit_clear);
}

static bool write_edit(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    const Applying *work = data;
    const Edit *edit = work->edit;
    Workspace *workspace = load_workspace(load, error);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, edit->clips);
    bool done = workspace;
    for (void *before, *value; done && g_hash_table_iter_next(&iterator, &before, &value);) {
        const GArray *ids = value;
        const int64_t *clips = (const void *)ids->data;
        done = edit->label ? dataset_relabel(workspace, clips, ids->len,
                                             work->undoing ? before : edit->label, error)
                           : dataset_exclude(workspace, clips, ids->len,
                                             edit->excluded != work->undoing, error);
    }
    return done;
}

static void written(View *view, void *data)
{
    const Applying *work = data;
    const Edit *edit = work->edit;
    bench_say(view->bench, "%s%zu clip%s %s%s%s", work->undoing ? "Undone: " : "", edit->count,
              edit->count == 1 ? "" : "s",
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
    const Applying work = {g_rc_box_acquire(edit), undoing};
    view_load(view, &OPS, g_memdup2(&work, sizeof work));
}
