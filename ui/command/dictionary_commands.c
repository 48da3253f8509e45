#include "db/learned.h"
#include "src/base/staged.h"
#include "src/formats/npy.h"
#include "ui/command/stored.h"

enum { MOST_IN_GALLERY = 48 };

static Dictionary *open_operand(Call *call, size_t index, GError **error)
{
    Settings settings = {0};
    if (!call_settings(call, &settings, error))
        return NULL;
    return call_dictionary(call, call_operand(call, index), settings_int(&settings, SETTING_RATE),
                           error);
}

static bool run_list(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace && call_show(call, dictionary_list(workspace, error), NULL, error);
}

static int compare_centroids(const void *a, const void *b, void *data)
{
    const float *hz = data, left = hz[*(const int *)a], right = hz[*(const int *)b];
    return (left > right) - (left < right);
}

/* An even sample of the class's atoms, from low to high. */
static void add_gallery(Figure *figure, const Dictionary *dictionary, int class, size_t most)
{
    g_autoptr(Dictionary) own = dictionary_of_class(dictionary, class);
    g_autofree float *hz = dictionary_centroids_hz(own);
    const size_t atoms = own->atoms->count, count = MIN(atoms, most);
    g_autofree int *order = g_new(int, atoms);
    for (size_t i = 0; i < atoms; i++)
        order[i] = (int)i;
    g_qsort_with_data(order, (int)atoms, sizeof *order, compare_centroids, hz);
    g_autoptr(Rows) shown = rows_new_like(own->atoms);
    g_auto(GStrv) captions = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const int atom = order[(2 * i + 1) * atoms / (2 * count)];
        rows_append(shown, own->atoms, atom, 1);
        captions[i] = g_strdup_printf("%.0f Hz", hz[atom]);
    }
    const char *name = dictionary->classes->pdata[class];
    g_autofree char *title =
        g_strdup_printf("%s%s%zu of %zu atoms", name, *name ? ": " : "", count, atoms);
    panel_add_gallery(figure_add_panel(figure, title, (Axis){0}, (Axis){0}, 1), shown->values,
                      (const char *const *)captions, count, shown->columns, -1);
}

static Figure *gallery_figure(const Dictionary *dictionary)
{
    enum { FEWEST_OF_A_CLASS = 6 };
    Figure *figure = figure_new();
    const int classes = (int)dictionary->classes->len;
    for (int class = 0; class < classes; class ++)
        add_gallery(figure, dictionary, class, MAX(MOST_IN_GALLERY / classes, FEWEST_OF_A_CLASS));
    return figure;
}

static bool show(Call *call, const Dictionary *dictionary, GError **error)
{
    Table *table = dictionary_table(dictionary);
    table_set_title(table, "%s: %zu atoms of %d samples at %d Hz", call_operand(call, 0),
                    dictionary->atoms->count, dictionary->atoms->columns, dictionary->rate);
    return call_show(call, table, call_wants_figure(call) ? gallery_figure(dictionary) : NULL,
                     error);
}

static bool run_show(Call *call, GError **error)
{
    g_autoptr(Dictionary) dictionary = open_operand(call, 0, error);
    if (dictionary && call->reader)
        call->wish = (Wish){.kind = WISH_DICTIONARY, .name = g_strdup(call_operand(call, 0))};
    return dictionary && show(call, dictionary, error);
}

static bool run_export(Call *call, GError **error)
{
    g_autoptr(Dictionary) dictionary = open_operand(call, 0, error);
    const char *path = dictionary ? call_export_path(call, ".npy", error) : NULL;
    g_autoptr(Staged) file = path ? staged_open(path, error) : NULL;
    if (!file)
        return false;
    npy_write_header(staged_stream(file), dictionary->atoms->count, dictionary->atoms->columns);
    npy_write_rows(staged_stream(file), dictionary->atoms);
    if (!staged_commit(file, error))
        return false;
    call_note(call, "%s: %zu atoms of %d samples; use it with --rate %d", path,
              dictionary->atoms->count, dictionary->atoms->columns, dictionary->rate);
    return true;
}

static bool run_import(Call *call, GError **error)
{
    const char *name = call_operand(call, 0);
    g_autoptr(Dictionary) dictionary = open_operand(call, 1, error);
    Workspace *workspace = dictionary ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    return workspace &&
           call_name_free(call, "dictionary", name, dictionary_list(workspace, error), error) &&
           dictionary_save(workspace, name, dictionary, NULL, call_line(call), error) &&
           show(call, dictionary, error);
}

static bool run_remove(Call *call, GError **error)
{
    return call_remove(call, "dictionary", dictionary_names, dictionary_remove, error);
}

const Command dictionary_commands[] = {
    {.name = "dictionary list",
     .summary = "list the stored dictionaries",
     .details = "`learn` makes them, and `dictionary import` brings them in.",
     .examples = "dictionary list",
     .run = run_list},
    {.name = "dictionary show",
     .summary = "print a dictionary's parts, or draw its atoms",
     .details = "The figure is a gallery of each class's atoms, sampled evenly from low to high.",
     .examples = "dictionary show voices\ndictionary show voices -o atoms.svg",
     .arguments = {{.name = "NAME|F.npy", .kind = VALUE_DICTIONARY}},
     .settings = SETTING_BIT(SETTING_RATE),
     .flags = COMMAND_FIGURE,
     .run = run_show},
    {.name = "dictionary export",
     .summary = "write a dictionary's atoms for NumPy",
     .details = "The array is float32, with one unit-norm atom a row, class after class as "
                "`dictionary show` lists them. The file is NAME.npy unless another is named.",
     .examples = "dictionary export voices voices.npy",
     .arguments = {{.name = "NAME", .kind = VALUE_DICTIONARY},
                   {"F.npy", VALUE_OUTPUT, .optional = true}},
     .flags = COMMAND_OWN_OUTPUT,
     .run = run_export},
    {.name = "dictionary import",
     .summary = "store atoms from NumPy as a dictionary",
     .details = "The array has one atom a row, as float32 or float64. Atoms are scaled to unit "
                "norm. The file holds no sample rate, so it is taken to be at --rate.",
     .examples = "dictionary import theirs voices.npy --rate 16000",
     .arguments = {{.name = "NAME", .kind = VALUE_TEXT}, {.name = "F.npy", .kind = VALUE_INPUT}},
     .options = {replace_options},
     .settings = SETTING_BIT(SETTING_RATE),
     .flags = COMMAND_CHANGES,
     .run = run_import},
    {.name = "dictionary remove",
     .summary = "remove a stored dictionary",
     .details = "Models keep their own copies, and go on working.",
     .examples = "dictionary remove theirs",
     .arguments = {{.name = "NAME", .kind = VALUE_DICTIONARY}},
     .options = {remove_options},
     .flags = COMMAND_CHANGES,
     .run = run_remove},
    {0},
};
