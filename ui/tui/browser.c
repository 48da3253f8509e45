/* A file browser with a preview, for choosing a dataset or a recording. */
#include "ui/tui/bench_private.h"

#include "src/formats/listing.h"
#include "ui/tui/draw.h"
#include "ui/tui/preview.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    View view;
    void (*chosen)(Bench *bench, const char *path); /* NULL when choosing a dataset */
    char *folder, *preview;
} Browser;

typedef struct {
    char *path;
    bool datasets;
    char *text; /* a preview, or the entry for the cursor */
    Table *table;
} Reading;

typedef enum { ENTRY_FOLDER, ENTRY_MANIFEST, ENTRY_AUDIO, ENTRY_OTHER } EntryKind;
static const char *const KINDS[] = {"folder", "manifest", "audio"};

static void free_reading(void *data)
{
    Reading *reading = data;
    g_free(reading->path);
    g_free(reading->text);
    table_free(reading->table);
    g_free(reading);
}

static void start_reading(Browser *self, const LoadOps *ops, const char *path, const char *text)
{
    const Reading reading = {g_strdup(path), !self->chosen, g_strdup(text), NULL};
    view_load(&self->view, ops, g_memdup2(&reading, sizeof reading));
}

static bool is_kind(const View *view, EntryKind kind)
{
    return !g_strcmp0(sheet_get(view->sheet, "kind").text, KINDS[kind]);
}

/* The caller frees it. */
static char *path_of(const View *view)
{
    return g_canonicalize_filename(sheet_get(view->sheet, "name").text,
                                   ((const Browser *)view)->folder);
}

static bool on_parent(const View *view)
{
    return !g_strcmp0(sheet_get(view->sheet, "name").text, "../");
}

static bool make_preview(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Reading *reading = data;
    reading->text = preview_of(reading->path, reading->datasets, task->progress);
    return task_check(task, error);
}

static void previewed(View *view, void *data)
{
    ((Browser *)view)->preview = g_steal_pointer(&((Reading *)data)->text);
}

static void preview(View *view)
{
    static const LoadOps OPS = {make_preview, previewed, free_reading, false};
    g_clear_pointer(&((Browser *)view)->preview, g_free);
    view_cancel_load(view, &OPS);
    if (view_has_row(view) && !on_parent(view)) {
        g_autofree char *path = path_of(view);
        start_reading((Browser *)view, &OPS, path, NULL);
    }
}

static EntryKind kind_of(const char *path, bool datasets)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !(S_ISDIR(facts.st_mode) || S_ISREG(facts.st_mode)))
        return ENTRY_OTHER;
    if (S_ISDIR(facts.st_mode))
        return ENTRY_FOLDER;
    if (listing_is_audio_name(path))
        return ENTRY_AUDIO;
    return datasets && listing_is_manifest_name(path) ? ENTRY_MANIFEST : ENTRY_OTHER;
}

/* Each name follows a digit for its kind, so that folders sort first. */
static int compare_entries(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool read_folder(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Reading *reading = data;
    g_autoptr(GDir) folder = g_dir_open(reading->path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *name;
         !progress_cancelled(task->progress) && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(reading->path, name, NULL);
        const EntryKind kind = *name == '.' ? ENTRY_OTHER : kind_of(path, reading->datasets);
        if (kind != ENTRY_OTHER)
            g_ptr_array_add(
                entries, g_strdup_printf("%d %s%s", kind, name, kind == ENTRY_FOLDER ? "/" : ""));
    }
    g_ptr_array_sort(entries, compare_entries);
    if (reading->datasets)
        g_ptr_array_insert(entries, 0, g_strdup("0 ./"));
    g_ptr_array_insert(entries, 0, g_strdup("0 ../"));
    reading->table = table_new("name,kind");
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        table_put_text(reading->table, entry + 2);
        table_put_text(reading->table, KINDS[*entry - '0']);
    }
    return task_check(task, error);
}

static void folder_read(View *view, void *data)
{
    Browser *self = (Browser *)view;
    Reading *reading = data;
    const Table *table = reading->table;
    size_t start = MIN(self->chosen ? 1U : 2U, table_rows(table) - 1);
    for (size_t row = 0; reading->text && row < table_rows(table); row++)
        if (g_str_equal(table_cell(table, row, 0).text, reading->text))
            start = row;
    g_free(self->folder);
    self->folder = g_steal_pointer(&reading->path);
    sheet_free(view->sheet);
    view->sheet = sheet_new(
        view, (SheetOptions){.columns = "name*,kind?", .moved = preview, .arranged = preview});
    sheet_set_table(view->sheet, g_steal_pointer(&reading->table));
    sheet_go_to(view->sheet, start);
    view->ready = true;
    preview(view);
}

static void go(View *view, const char *folder, const char *entry)
{
    static const LoadOps OPS = {read_folder, folder_read, free_reading, false};
    start_reading((Browser *)view, &OPS, folder, entry);
}

static void go_up(View *view, G_GNUC_UNUSED Key key)
{
    const char *folder = ((Browser *)view)->folder;
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *entry = g_strconcat(strrchr(folder, '/') + 1, "/", NULL);
    go(view, parent, entry);
}

static void go_down(View *view, Key key)
{
    g_autofree char *path = path_of(view);
    if (on_parent(view))
        go_up(view, key);
    else
        go(view, path, NULL);
}

static void go_to(View *view, const char *typed)
{
    g_autofree char *expanded = path_expand(typed);
    g_autofree char *path = g_canonicalize_filename(expanded, ((Browser *)view)->folder);
    g_autofree char *parent = g_path_get_dirname(path);
    const bool file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    go(view, file ? parent : path, file ? strrchr(path, '/') + 1 : "./");
}

static void ask_folder(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *initial = g_build_filename(((Browser *)view)->folder, "/", NULL);
    view_ask(view, (Question){"Go to", initial, "Ctrl-U clears the line.", VALUE_INPUT, NULL, go_to,
                              NULL});
}

/* A manifest is usually called no more than that, so its folder names the dataset. */
static void add(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *path = path_of(view);
    g_autofree char *base =
        g_path_get_basename(is_kind(view, ENTRY_FOLDER) ? path : ((Browser *)view)->folder);
    g_strdelimit(base, "/", '_');
    g_autofree char *name = g_strdup(base);
    for (int n = 2; g_strv_contains(bench_names(view->bench, VALUE_DATASET), name); n++) {
        g_free(name);
        name = g_strdup_printf("%s-%d", base, n);
    }
    g_autofree char *here = g_build_filename(view->bench->invocation->directory, "/", NULL);
    const bool below = g_str_has_prefix(path, here) && strlen(path) > strlen(here);
    g_autoptr(GString) line = g_string_new("dataset add --");
    line_append_word(line, name);
    line_append_word(line, below ? path + strlen(here) : path);
    bench_open(view->bench, form_view_new(view->bench, line->str));
}

static void choose(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *path = path_of(view);
    bench_close(view);
    ((Browser *)view)->chosen(view->bench, path);
}

static void play(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *path = path_of(view);
    player_play_clip(view, &(Clip){.source.path = path}, sheet_get(view->sheet, "name").text);
}

static bool on_folder(const View *view)
{
    return is_kind(view, ENTRY_FOLDER);
}

static bool on_audio(const View *view)
{
    return is_kind(view, ENTRY_AUDIO);
}

static bool can_add(const View *view)
{
    return !((const Browser *)view)->chosen && view_has_row(view) && !on_parent(view) &&
           !on_audio(view);
}

static bool on_manifest(const View *view)
{
    return is_kind(view, ENTRY_MANIFEST);
}

static bool can_choose(const View *view)
{
    return ((const Browser *)view)->chosen && on_audio(view);
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Browser *self = (Browser *)view;
    const Rect list = draw_split(cells, &area, CLAMP(area.width * 2 / 5, 26, 70));
    sheet_draw(view->sheet, cells, list);
    area = rect_inset(area, 1);
    if (!view_has_row(view))
        return;
    const char *name = sheet_get(view->sheet, "name").text;
    draw_paragraph(cells, &area, STYLE(STYLE_BOLD),
                   on_parent(view)           ? "The folder above"
                   : g_str_equal(name, "./") ? "This folder"
                                             : name);
    if (!on_parent(view))
        draw_paragraph(cells, &area, self->preview ? STYLE(0) : STYLE_FAINT,
                       self->preview ? self->preview : "Looking…");
    const int advice = area.width > 70 ? 2 : area.width > 40 ? 3 : 4;
    if (!self->chosen && area.height > advice) {
        Rect foot = rect_take_bottom(&area, advice);
        draw_paragraph(cells, &foot, STYLE_FAINT,
                       "A dataset is a folder with a folder for each class, or a CSV manifest with "
                       "the columns file and label.");
    }
}

static char *status(const View *view)
{
    enum { LONGEST = 44 };
    const char *folder = ((const Browser *)view)->folder;
    const char *tail =
        strlen(folder) > LONGEST ? strchr(folder + strlen(folder) - LONGEST, '/') : NULL;
    return g_strconcat(tail ? "…" : "", tail ? tail : folder, NULL);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    g_free(((Browser *)view)->folder);
    g_free(((Browser *)view)->preview);
}

static const Binding BINDINGS[] = {
    {"a", "add this", "add the folder or manifest under the cursor as a dataset", add, can_add},
    {"Enter", "open", "go into the folder", go_down, on_folder},
    {"Right", NULL, NULL, go_down, on_folder},
    {"Enter", NULL, "on a manifest: add it", add, on_manifest},
    {"Enter", "choose", "on a recording: choose it", choose, can_choose},
    {"p", "play", "play the recording", play, on_audio},
    {"Left", "up", "go to the folder above", go_up, NULL},
    {"Backspace", NULL, NULL, go_up, NULL},
    {"o", "go to", "type a path", ask_folder, NULL},
    {0},
};

static const ViewOps OPS = {
    .about = "Folders, recordings and manifests are listed. The preview changes nothing.",
    .bindings = BINDINGS,
    .draw = draw,
    .status = status,
    .clear = clear,
};

View *audio_browser_new(Bench *bench, void (*chosen)(Bench *bench, const char *path))
{
    Browser *self = view_new(bench, &OPS, sizeof *self, chosen ? "Open" : "Add");
    self->chosen = chosen;
    g_autofree char *folder = g_canonicalize_filename(bench->invocation->directory, NULL);
    go(&self->view, folder, NULL);
    return &self->view;
}

View *dataset_browser_new(Bench *bench)
{
    return audio_browser_new(bench, NULL);
}

bool view_is_browser(const View *view)
{
    return view->ops == &OPS;
}
