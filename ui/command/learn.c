/* `learn` and `encode`. */
#include "db/learned.h"
#include "src/base/maths.h"
#include "src/base/staged.h"
#include "src/experiment/learning.h"
#include "src/sparse/omp.h"
#include "ui/command/commands.h"
#include "ui/command/inputs.h"
#include "ui/command/stored.h"

enum { BLOCK_SAMPLES = 1 << 19, MOST_CURVES = 8 };

static Figure *curves_figure(const Dictionary *dictionary)
{
    Figure *figure = figure_new();
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = "Pass"},
                                    (Axis){.label = "Relative residual"}, 1);
    for (size_t p = 0, drawn = 0; p < dictionary->parts->len && drawn < MOST_CURVES; p++) {
        const DictionaryPart part = g_array_index(dictionary->parts, DictionaryPart, p);
        if (part.class != (int)drawn)
            continue;
        g_autofree Point *points = g_new(Point, part.curve->len);
        for (size_t pass = 0; pass < part.curve->len; pass++)
            points[pass] = (Point){(double)pass + 1, g_array_index(part.curve, float, pass)};
        panel_add_line(panel, dictionary->classes->pdata[drawn++], points, NULL, part.curve->len);
    }
    return figure;
}

static bool run_learn(Call *call, GError **error)
{
    const char *name = call_operand(call, 0);
    Settings settings = {0};
    if (!call_settings(call, &settings, error) || !settings_check_learning(&settings, error) ||
        !call_name_free(call, "dictionary", name, dictionary_list(call->writer, error), error))
        return false;
    g_autoptr(Corpus) corpus = call_data(call, 1, error);
    if (!corpus)
        return false;
    if (corpus->items->len == 0)
        return fail(error, "there is no audio to learn from");
    g_autoptr(GArray) takes = takes_of_corpus(corpus);
    const Learning learning = {takes, corpus->classes, &settings, .seed = call->invocation->seed,
                               .store = call_store(call)};
    progress_set_stage(call->task.progress, "K-SVD");
    bool complete = true;
    g_autoptr(Dictionary) dictionary = learning_run(&learning, &complete, &call->task, error);
    const char *dataset = corpus_is_dataset(corpus) ? corpus->name : NULL;
    if (!dictionary ||
        !dictionary_save(call->writer, name, dictionary, dataset, call_line(call), error))
        return false;
    call->wish = (Wish){.kind = WISH_DICTIONARY, .name = g_strdup(name)};
    return call_show(call, dictionary_table(dictionary), curves_figure(dictionary), error);
}

typedef struct {
    bool done;
    size_t frames, nonzeros;
    double energy, residual_energy;
} Tally;

typedef struct {
    const Corpus *files;
    const Dictionary *dictionary;
    const Coder *coder;
    Staged *codes_file;
    Tally *tallies;
} Encoding;

static const char CODE_COLUMNS[] = "frame:0,atom:0,coefficient";

static void add_codes(const Encoding *encoding, const Rows *codes, Tally *tally)
{
    g_autoptr(Table) table = table_new(CODE_COLUMNS);
    for (size_t i = 0; i < codes->count * (size_t)codes->width; i++) {
        tally->nonzeros += codes->values[i] != 0;
        if (encoding->codes_file && codes->values[i] != 0) {
            const size_t frame = tally->frames + i / (size_t)codes->width;
            table_put_number(table, (double)frame);
            table_put_number(table, codes->indices[i]);
            table_put_number(table, codes->values[i]);
        }
    }
    tally->frames += codes->count;
    if (encoding->codes_file)
        table_write_csv_rows(table, staged_stream(encoding->codes_file));
}

static bool encode_file(Task *task, size_t index, void *data, GError **error)
{
    const Encoding *encoding = data;
    const Item *file = corpus_item(encoding->files, index);
    g_autoptr(Stream) stream =
        source_open(&file->source, encoding->dictionary->rate, task->progress, error);
    if (!stream)
        return false;
    const size_t length = (size_t)encoding->dictionary->atoms->columns;
    const size_t block = BLOCK_SAMPLES - BLOCK_SAMPLES % length;
    g_autofree float *samples = g_new(float, block);
    g_autoptr(Rows) codes = coder_new_codes(encoding->coder);
    Tally tally = {.done = true};
    for (ssize_t count = (ssize_t)block; count == (ssize_t)block;) {
        if ((count = stream_read(stream, samples, block, error)) < 0)
            return false;
        const size_t frames = (size_t)count / length;
        Task part = task_part(
            task, stream->expected_samples > 0 ? (double)count / stream->expected_samples : 0);
        codes->count = 0;
        if (!coder_encode(encoding->coder, samples, frames, codes, &tally.residual_energy, &part,
                          error))
            return false;
        tally.energy += maths_kernels()->energy(samples, frames * length);
        add_codes(encoding, codes, &tally);
    }
    if (tally.frames == 0)
        return fail_input(error, "%s: is shorter than one frame of %zu samples", file->name,
                          length);
    encoding->tallies[index] = tally;
    return true;
}

static Table *tallies_table(const Encoding *encoding)
{
    Table *table = table_new("file,frames:0,nonzeros:0,relative_residual:4");
    for (size_t i = 0; i < encoding->files->items->len; i++) {
        const Tally tally = encoding->tallies[i];
        if (!tally.done)
            continue;
        table_put_text(table, corpus_item(encoding->files, i)->name);
        table_put_number(table, (double)tally.frames);
        table_put_number(table, (double)tally.nonzeros);
        table_put_number(table, tally.energy > 0 ? sqrt(tally.residual_energy / tally.energy) : 0);
    }
    return table;
}

static Staged *open_codes(Call *call, const Corpus *files, GError **error)
{
    if (files->items->len > 1) {
        fail_usage(error, "--codes takes one file at a time");
        return NULL;
    }
    const char *path = call_output_path(call, call_text(call, "codes"), error);
    Staged *file = path ? staged_open(path, error) : NULL;
    g_autoptr(Table) header = table_new(CODE_COLUMNS);
    if (file)
        table_write(header, FORMAT_CSV, staged_stream(file));
    return file;
}

static bool run_encode(Call *call, GError **error)
{
    Settings settings = {0};
    if (!call_settings(call, &settings, error))
        return false;
    g_autoptr(Dictionary) dictionary = call_chosen_dictionary(call, &settings, error);
    g_autoptr(Corpus) files = dictionary ? call_files(call, 0, error) : NULL;
    g_autoptr(Staged) codes = NULL;
    if (!files || (call_has(call, "codes") && !(codes = open_codes(call, files, error))))
        return false;
    g_autoptr(Coder) coder =
        coder_new(dictionary->atoms, settings_int(&settings, SETTING_SPARSITY));
    g_autofree Tally *tallies = g_new0(Tally, files->items->len + 1);
    Encoding encoding = {files, dictionary, coder, codes, tallies};
    if (!files_for(files, encode_file, &encoding, &call->task, error) ||
        (codes && tallies[0].done && !staged_commit(codes, error)))
        return false;
    const bool uses_stdout = codes && g_str_equal(call_text(call, "codes"), "-");
    return (uses_stdout && !call_has(call, "output")) ||
           call_show(call, tallies_table(&encoding), NULL, error);
}

static const Option ENCODE_OPTIONS[] = {
    {"dictionary", VALUE_DICTIONARY, "NAME|F.npy", NULL,
     "a stored dictionary, or an array with one atom a row, taken to be at --rate", NULL, 0},
    {"codes", VALUE_OUTPUT, "F.csv", NULL,
     "write frame, atom and coefficient, in the order of choice; - is standard output", NULL, 0},
    {0},
};

const Command learn_commands[] = {
    {
        .name = "learn",
        .summary = "learn a dictionary by K-SVD, and store it",
        .details = "Each class's audio is cut in parts, each part gives --atoms atoms, and the "
                   "dictionary is their union. Plain files are one class. The figure shows the "
                   "learning curve of each class's first part.",
        .examples = "learn shapes demo --atoms 64 --parts 2\nlearn voice speech.wav --parts 1",
        .arguments = {{"NAME", VALUE_TEXT, false, false},
                      {"DATASET|FILE", VALUE_DATA, false, true}},
        .options = {replace_options},
        .settings = SETTINGS_LEARNING | SETTING_BIT(SETTING_RATE),
        .flags = COMMAND_JOB | COMMAND_SEEDED | COMMAND_AUDIO | COMMAND_FIGURE,
        .run = run_learn,
    },
    {
        .name = "encode",
        .summary = "code audio over a dictionary by orthogonal matching pursuit",
        .details = "Frames do not overlap, and samples after the last whole frame are left out. "
                   "Frames and atoms count from 0.",
        .examples = "encode speech.wav --dictionary voice\n"
                    "encode speech.wav --dictionary atoms.npy --sparsity 5 --codes codes.csv",
        .arguments = {{"FILE", VALUE_INPUT, false, true}},
        .options = {ENCODE_OPTIONS},
        .settings = SETTING_BIT(SETTING_SPARSITY) | SETTING_BIT(SETTING_RATE),
        .flags = COMMAND_AUDIO,
        .run = run_encode,
    },
    {0},
};
