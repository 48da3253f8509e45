#include "ui/tui/dictionaries/dictionary.h"

#include "db/datasets.h"
#include "db/learned.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"

const Sorting gallery_sortings[SORTINGS] = {
    {NULL, "number", false},          {"use", "use", true},
    {"hz", "frequency", false},       {"prefers", "class preference", true},
    {"coherence", "coherence", true},
};

/* Any load's request and answer. */
typedef struct {
    const Invocation *defaults;
    char *name, *dataset;
    Codebook *codebook;
    Twin *twins;
    Usage *usage;
} Work;

static void free_work(void *data)
{
    Work *work = data;
    g_free(work->name);
    g_free(work->dataset);
    codebook_unref(work->codebook);
    g_free(work->twins);
    usage_unref(work->usage);
    g_free(work);
}

static void put_use(Table *table, const Usage *usage, int atom)
{
    const Preference preference = usage ? usage_preference(usage, atom) : (Preference){NAN, -1, 0};
    const bool prefers = preference.favourite >= 0 && usage->corpus->classes->len > 1;
    g_autofree char *text =
        prefers ? g_strdup_printf("%s %.0f%%",
                                  (char *)usage->corpus->classes->pdata[preference.favourite],
                                  100 * preference.share)
                : NULL;
    table_put_number(table, 100 * preference.rate);
    table_put_text(table, text);
}

static void tabulate(Gallery *self)
{
    const Dictionary *dictionary = self->codebook->dictionary;
    Table *table = table_new("atom:0,class,hz:0,use:2,prefers,coherence:3,twin:0");
    for (int atom = 0; atom < (int)dictionary->atoms->count; atom++) {
        const bool paired = self->twins && self->twins[atom].atom >= 0;
        table_put_number(table, atom);
        table_put_text(table, dictionary->classes->pdata[dictionary_atom_class(dictionary, atom)]);
        table_put_number(table, self->codebook->hz[atom]);
        put_use(table, self->usage, atom);
        table_put_number(table, paired ? self->twins[atom].coherence : NAN);
        table_put_number(table, paired ? (double)self->twins[atom].atom : NAN);
    }
    sheet_set_table(self->view.sheet, table);
}

static bool count_uses(Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    Workspace *workspace = load_workspace(load, error);
    Task loading = task_part(task, 0.05);
    Corpus *corpus = workspace ? dataset_load(workspace, work->dataset, &loading, error) : NULL;
    return corpus && (work->usage = usage_measure(work->codebook->dictionary,
                                                  work->codebook->sparsity, corpus, task, error));
}

static void uses_counted(View *view, void *data)
{
    Gallery *self = (Gallery *)view;
    usage_unref(self->usage);
    self->usage = g_steal_pointer(&((Work *)data)->usage);
    tabulate(self);
}

static const LoadOps COUNT = {count_uses, uses_counted, free_work, false};

static void count_on(View *view, const char *dataset)
{
    const Work work = {.dataset = g_strdup(dataset),
                       .codebook = codebook_ref(((Gallery *)view)->codebook)};
    view_load(view, &COUNT, g_memdup2(&work, sizeof work));
}

double gallery_counting(const Gallery *self)
{
    const Progress *progress = view_loading(&self->view, &COUNT);
    return progress ? progress_fraction(progress) : NAN;
}

static bool find_twins(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    return (work->twins = atoms_twins(work->codebook->dictionary->atoms, task, error));
}

static void twins_found(View *view, void *data)
{
    ((Gallery *)view)->twins = g_steal_pointer(&((Work *)data)->twins);
    tabulate((Gallery *)view);
}

/* The one that it was learned with. */
static int sparsity_of(const char *command, const Invocation *defaults)
{
    g_autoptr(Invocation) learning =
        command ? invocation_parse_line(command, defaults, NULL) : NULL;
    const char *typed =
        learning && learning->command ? invocation_text(learning, "sparsity") : NULL;
    double sparsity;
    if (!typed || !setting_parse(SETTING_SPARSITY, typed, &sparsity, NULL))
        sparsity = settings_default().of[SETTING_SPARSITY];
    return (int)sparsity;
}

static bool fetch(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Work *work = data;
    Workspace *workspace = load_workspace(load, error);
    g_autoptr(Table) list = workspace ? dictionary_list(workspace, error) : NULL;
    Dictionary *dictionary = list ? dictionary_load(workspace, work->name, error) : NULL;
    if (!dictionary)
        return false;
    const char *command = NULL;
    for (size_t row = 0; row < table_rows(list); row++)
        if (!g_strcmp0(table_get(list, row, "dictionary").text, work->name)) {
            work->dataset = g_strdup(table_get(list, row, "dataset").text);
            command = table_get(list, row, "command").text;
        }
    work->codebook = codebook_new(dictionary, sparsity_of(command, work->defaults));
    return true;
}

static void fetched(View *view, void *data)
{
    static const LoadOps TWINS = {find_twins, twins_found, free_work, false};
    Gallery *self = (Gallery *)view;
    Work *work = data;
    self->codebook = codebook_ref(work->codebook);
    tabulate(self);
    view->ready = true;
    if (self->codebook->dictionary->atoms->count <= COHERENCE_MOST_ATOMS)
        view_load(view, &TWINS,
                  g_memdup2(&(Work){.codebook = codebook_ref(work->codebook)}, sizeof(Work)));
    if (work->dataset)
        count_on(view, work->dataset);
}

size_t gallery_place(const Gallery *self)
{
    size_t count, place = 0;
    const uint32_t *order = sheet_order(self->view.sheet, &count);
    const ssize_t row = sheet_row(self->view.sheet);
    while (place < count && order[place] != row)
        place++;
    return place;
}

static void move(View *view, Key key)
{
    const Gallery *self = (Gallery *)view;
    size_t count;
    const uint32_t *order = sheet_order(view->sheet, &count);
    const long lines = CLAMP(key_rows(key, self->rows), -(long)count, (long)count);
    const long step = key == K_LEFT ? -1 : key == K_RIGHT ? 1 : lines * self->columns;
    const long place = (long)gallery_place(self) + step;
    if (place >= 0 || key != K_UP)
        sheet_go_to(view->sheet, order[CLAMP(place, 0, (long)count - 1)]);
}

static void sort(View *view, G_GNUC_UNUSED Key key)
{
    Gallery *self = (Gallery *)view;
    self->sorting = (self->sorting + 1) % SORTINGS;
    const Sorting sorting = gallery_sortings[self->sorting];
    sheet_sort(view->sheet, sorting.column, sorting.descending);
}

static void turn(View *view, Key key)
{
    Gallery *self = (Gallery *)view;
    if (key == 'w')
        self->spectra = !self->spectra;
    else
        self->page = (self->page + (key == K_TAB ? 1 : PAGE_COUNT - 1)) % PAGE_COUNT;
}

static void dataset_given(View *view, const char *name)
{
    if (*name)
        count_on(view, name);
}

static void ask_dataset(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view, (Question){.prompt = "Dataset",
                              .hint = "Use is counted on a dataset's clips. Tab lists them.",
                              .kind = VALUE_DATASET,
                              .answered = dataset_given});
}

static void open_users(View *view, Key key)
{
    const Gallery *self = (Gallery *)view;
    if (self->usage)
        bench_open(view->bench, users_view_new(view->bench, self->codebook, self->usage,
                                               (int)sheet_row(view->sheet)));
    else if (isnan(gallery_counting(self)))
        ask_dataset(view, key);
    else
        bench_say(view->bench, "The clips are still being coded");
}

static void go_to_twin(View *view, G_GNUC_UNUSED Key key)
{
    if (!sheet_go_to(view->sheet, (size_t)sheet_get(view->sheet, "twin").number))
        bench_say(view->bench, "The filter hides its twin");
}

static void play(View *view, G_GNUC_UNUSED Key key)
{
    const Dictionary *dictionary = ((Gallery *)view)->codebook->dictionary;
    player_play_loop(view, rows_values(dictionary->atoms, (size_t)sheet_row(view->sheet)),
                     (size_t)dictionary->atoms->columns, dictionary->rate);
}

static bool on_atom(const View *view)
{
    return ((const Gallery *)view)->page != PAGE_LEARNING && view_has_row(view);
}

static bool in_gallery(const View *view)
{
    return ((const Gallery *)view)->page == PAGE_GALLERY && view_has_row(view);
}

static bool has_twin(const View *view)
{
    return on_atom(view) && !isnan(sheet_get(view->sheet, "twin").number);
}

static char *status(const View *view)
{
    const Dictionary *dictionary = ((const Gallery *)view)->codebook->dictionary;
    return g_strdup_printf("%zu atoms of %d samples", dictionary->atoms->count,
                           dictionary->atoms->columns);
}

static void clear(View *view)
{
    Gallery *self = (Gallery *)view;
    sheet_free(view->sheet);
    codebook_unref(self->codebook);
    g_free(self->twins);
    usage_unref(self->usage);
}

View *dictionary_view_new(Bench *bench, const char *name)
{
    static const Binding BINDINGS[] = {
        {"Enter", "clips", "the clips that use this atom most", open_users, on_atom},
        {"Tab", "page", "the gallery, the table, or learning and coherence", turn, NULL},
        {"BackTab", NULL, NULL, turn, NULL},
        {"s", "sort", "by use, frequency, class preference, coherence or number", sort, in_gallery},
        {"w", "spectra", "waveforms or spectra", turn, in_gallery},
        {"p", "play", "play the atom, over and over", play, on_atom},
        {"t", "twin", "go to the atom that is most like this one", go_to_twin, has_twin},
        {"d", "dataset", "count use on another dataset", ask_dataset, NULL},
        {"Left Right Up Down", NULL, "move in the gallery", move, in_gallery},
        {"PgUp PgDn Home End", NULL, NULL, move, in_gallery},
        {0},
    };
    static const LoadOps FETCH = {fetch, fetched, free_work, false};
    static const ViewOps OPS = {
        .about =
            "An atom's use is the percentage of frames whose OMP code holds it, with the "
            "classes weighted equally. It prefers the class whose frames choose it most often. "
            "Its coherence is its inner product with its twin, the atom most like it.",
        .bindings = BINDINGS,
        .draw = gallery_draw,
        .status = status,
        .figure = gallery_export,
        .clear = clear,
    };
    Gallery *self = view_new(bench, &OPS, sizeof *self, "%s", name);
    self->columns = self->rows = 1;
    self->view.sheet = sheet_new(
        &self->view,
        (SheetOptions){.columns = "atom,class*,hz=Hz,use=use %,prefers*,coherence?,twin?"});
    const Work work = {.defaults = bench_invocation(bench), .name = g_strdup(name)};
    view_load(&self->view, &FETCH, g_memdup2(&work, sizeof work));
    return &self->view;
}
