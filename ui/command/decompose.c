/* `decompose` and `inspect`. */
#include "src/audio/writer.h"
#include "src/base/maths.h"
#include "src/base/staged.h"
#include "src/sparse/blocks.h"
#include "ui/command/book_report.h"
#include "ui/command/commands.h"
#include "ui/command/depths.h"
#include "ui/command/inputs.h"

#include <string.h>

enum { MOST_DRAWN_ATOMS = 2000000 };
typedef enum { OUT_BOOK, OUT_APPROX, OUT_RESIDUAL, OUT_COUNT } Out;
static const char *const OUT_OPTIONS[OUT_COUNT] = {"book", "approx", "residual"};

typedef struct {
    Decomposition how;
    const Corpus *files;
    Decomposer *decomposer;
    DepthTotals *totals; /* [file][depth]; zeros for a file that failed */
    Staged *book;
    AudioWriter *approx, *residual;
    GArray *drawn; /* Atom, or NULL */
    bool uses_stdout;
} Work;

static void work_clear(Work *work)
{
    decomposition_clear(&work->how);
    g_clear_pointer(&work->decomposer, decomposer_free);
    g_free(work->totals);
    g_clear_pointer(&work->book, staged_free);
    g_clear_pointer(&work->approx, audio_writer_free);
    g_clear_pointer(&work->residual, audio_writer_free);
    g_clear_pointer(&work->drawn, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static bool take_book(void *data, Book book, GError **error G_GNUC_UNUSED)
{
    const Work *work = data;
    if (work->drawn && work->drawn->len < MOST_DRAWN_ATOMS)
        g_array_append_vals(work->drawn, book.atoms, (unsigned)book.count);
    if (work->book) {
        g_autoptr(Table) table = book_table(book, work->how.rate);
        table_write_csv_rows(table, staged_stream(work->book));
    }
    return true;
}

static bool take_audio(void *data, const float *signal, const float *residual, size_t count,
                       GError **error)
{
    const Work *work = data;
    if (work->residual && !audio_writer_add(work->residual, residual, count, error))
        return false;
    if (!work->approx)
        return true;
    g_autofree float *approx = g_memdup2(signal, count * sizeof *signal);
    maths_kernels()->add_scaled(approx, -1, residual, count);
    return audio_writer_add(work->approx, approx, count, error);
}

static bool decompose_file(Task *task, size_t index, void *data, GError **error)
{
    Work *work = data;
    const Item *file = corpus_item(work->files, index);
    const GArray *depths = work->how.depths;
    g_autofree DepthTotals *totals = g_new(DepthTotals, depths->len);
    const BlockSink sink = {work->book || work->drawn ? take_book : NULL,
                            work->approx || work->residual ? take_audio : NULL, work};
    g_autoptr(Stream) stream = source_open(&file->source, work->how.rate, task->progress, error);
    if (!stream || !decomposer_run(work->decomposer, stream, &g_array_index(depths, Depth, 0),
                                   depths->len, totals, &sink, task, error))
        return false;
    if (totals[0].samples == 0)
        return fail_input(error, "%s: there are no samples in it", file->name);
    memcpy(work->totals + index * depths->len, totals, depths->len * sizeof *totals);
    return true;
}

static bool open_outputs(Call *call, Work *work, GError **error)
{
    const char *paths[OUT_COUNT] = {0};
    for (Out out = 0; out < OUT_COUNT; out++) {
        if (!call_has(call, OUT_OPTIONS[out]))
            continue;
        if (work->files->items->len > 1)
            return fail_usage(error, "--%s takes one file at a time", OUT_OPTIONS[out]);
        if (!(paths[out] = call_output_path(call, call_text(call, OUT_OPTIONS[out]), error)))
            return false;
        for (Out other = 0; other < out; other++)
            if (g_strcmp0(paths[other], paths[out]) == 0)
                return fail_usage(error, "--%s and --%s both name %s", OUT_OPTIONS[other],
                                  OUT_OPTIONS[out], paths[out]);
        work->uses_stdout |= g_str_equal(paths[out], "-");
    }
    const int rate = work->how.rate;
    if ((paths[OUT_BOOK] && !(work->book = staged_open(paths[OUT_BOOK], error))) ||
        (paths[OUT_APPROX] &&
         !(work->approx = audio_writer_open(paths[OUT_APPROX], rate, error))) ||
        (paths[OUT_RESIDUAL] &&
         !(work->residual = audio_writer_open(paths[OUT_RESIDUAL], rate, error))))
        return false;
    if (work->book) {
        g_autoptr(Table) header = book_table((Book){0}, rate);
        table_write(header, FORMAT_CSV, staged_stream(work->book));
    }
    return true;
}

static bool commit_outputs(const Work *work, GError **error)
{
    return (!work->book || staged_commit(work->book, error)) &&
           (!work->approx || audio_writer_commit(work->approx, error)) &&
           (!work->residual || audio_writer_commit(work->residual, error));
}

static Table *totals_table(const Work *work)
{
    Table *table = table_new("file,srr_db,seconds:3,atoms:0,atoms_per_second:1,reached_db:3");
    const size_t depths = work->how.depths->len;
    for (size_t i = 0; i < work->files->items->len * depths; i++) {
        const DepthTotals *totals = &work->totals[i];
        if (totals->samples == 0)
            continue;
        const double seconds = (double)totals->samples / work->how.rate;
        const char *typed = work->how.typed[i % depths];
        table_put_text(table, corpus_item(work->files, i / depths)->name);
        table_put_setting(table, *typed ? typed : NULL);
        table_put_number(table, seconds);
        table_put_number(table, (double)totals->atoms);
        table_put_number(table, (double)totals->atoms / seconds);
        table_put_number(table, totals->reached_db);
    }
    return table;
}

static bool run_decompose(Call *call, GError **error)
{
    g_auto(Work) work = {0};
    if (!decomposition_parse(call->invocation, &work.how, error))
        return false;
    g_autoptr(Corpus) files = call_files(call, 0, error);
    work.files = files;
    if (!files || !open_outputs(call, &work, error))
        return false;
    if (files->items->len == 1 && call_wants_figure(call))
        work.drawn = g_array_new(false, false, sizeof(Atom));
    work.decomposer = decomposer_new(work.how.windows, work.how.exact);
    work.totals = g_new0(DepthTotals, (size_t)files->items->len * work.how.depths->len + 1);
    if (!files_for(files, decompose_file, &work, &call->task, error))
        return false;
    const bool first_done = work.totals[0].samples > 0;
    if (first_done && !commit_outputs(&work, error))
        return false;
    if ((work.uses_stdout && !call_has(call, "output")) || (!first_done && files->items->len == 1))
        return true;
    Figure *figure =
        work.drawn
            ? book_figure((Book){(const Atom *)(void *)work.drawn->data, work.drawn->len},
                          work.how.rate, (double)work.totals[0].samples / work.how.rate, NULL)
            : NULL;
    return call_show(call, totals_table(&work), figure, error);
}

static bool run_inspect(Call *call, GError **error)
{
    g_auto(Decomposition) how = {0};
    Source source;
    if (!decomposition_parse(call->invocation, &how, error) ||
        !call_source(call, call_operand(call, 0), &source, error))
        return false;
    g_autoptr(Stream) stream = source_open(&source, how.rate, call->task.progress, error);
    if (stream)
        call->wish = (Wish){.kind = WISH_ATOMS, .line = g_strdup(call_line(call)), .insists = true};
    return stream != NULL;
}

static const Option DEPTH_OPTIONS[] = {
    {"srr", VALUE_NUMBER, "DB,…", "5", "stop at this signal-to-residual ratio; a row for each",
     NULL, 0},
    {"atoms", VALUE_NUMBER, "N", NULL, "stop at this many atoms in each block of 2^20 samples",
     NULL, 0},
    {"exact", VALUE_NONE, NULL, NULL, "run the textbook algorithm, which is far slower", NULL, 0},
    {0},
};

static const Option OUTPUT_OPTIONS[] = {
    {"book", VALUE_OUTPUT, "F.csv", NULL, "write the deepest book; - is standard output", NULL, 0},
    {"approx", VALUE_OUTPUT, "F.wav", NULL, "write the sum of its atoms", NULL, 0},
    {"residual", VALUE_OUTPUT, "F.wav", NULL, "write what they leave of the signal", NULL, 0},
    {0},
};

static const Option INSPECT_OPTIONS[] = {
    {"model", VALUE_MODEL, "NAME|FILE", NULL, "show the class that the approximation would get",
     NULL, 0},
    {0},
};

const Command decompose_commands[] = {
    {
        .name = "decompose",
        .summary = "run matching pursuit on a union of MDCT bases",
        .details = "reached_db is measured on the real resynthesis. Audio longer than 2^20 samples "
                   "streams through in blocks, each taken to the depth asked. The figure is the "
                   "book's time-frequency map.",
        .examples = "decompose speech.wav --srr 5,10,20\n"
                    "decompose speech.wav --srr 10 --book book.csv --approx approx.wav\n"
                    "decompose speech.wav --srr 20 --windows 128,1024,8192 -o atoms.png",
        .arguments = {{"FILE", VALUE_INPUT, false, true}},
        .options = {DEPTH_OPTIONS, windows_options, OUTPUT_OPTIONS},
        .settings = SETTING_BIT(SETTING_RATE),
        .flags = COMMAND_AUDIO | COMMAND_FIGURE,
        .run = run_decompose,
    },
    {
        .name = "inspect",
        .summary = "open the workbench on one file's atoms",
        .examples = "inspect speech.wav\ninspect speech.wav --srr 20",
        .arguments = {{"FILE", VALUE_INPUT, false, false}},
        .options = {DEPTH_OPTIONS, windows_options, INSPECT_OPTIONS},
        .settings = SETTING_BIT(SETTING_RATE),
        .flags = COMMAND_AUDIO,
        .run = run_inspect,
    },
    {0},
};
