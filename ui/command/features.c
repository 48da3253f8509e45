#include "db/learned.h"
#include "src/base/path.h"
#include "src/base/staged.h"
#include "src/experiment/takes.h"
#include "src/features/spool.h"
#include "src/formats/npy.h"
#include "ui/command/commands.h"
#include "ui/command/features_import.h"
#include "ui/command/inputs.h"
#include "ui/command/shards.h"
#include "ui/command/stored.h"

/* Clips are extracted in parallel a round at a time, and written in order. */
enum { ROUND_CLIPS = 256, ROUND_SECONDS = 7200 };

typedef enum {
    EXPORT_NONE,  /* the cache alone, which only a job has */
    EXPORT_TABLE, /* held, and shown at the end */
    EXPORT_CSV,   /* streamed */
    EXPORT_NPY,   /* streamed, with the index beside it */
} Export;

typedef struct {
    const Corpus *corpus;
    bool labelled;
    int rate, columns;
    Extractor *extractor;
    bool cached;
    Export export;
    Table *table;
    Staged *csv, *array;
    size_t *rows; /* for each class */
    size_t total_rows;
} Work;

static void work_clear(Work *work)
{
    extractor_free(work->extractor);
    table_free(work->table);
    g_clear_pointer(&work->csv, staged_free);
    g_clear_pointer(&work->array, staged_free);
    g_free(work->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

typedef struct {
    bool done;
    size_t rows; /* that pass the gate */
} Outcome;

typedef struct {
    const Work *work;
    const GArray *takes;
    const Task *task;
    Spool *spool; /* NULL if the rows are only counted */
    Outcome *outcomes;
} Round;

/* One take of a round, on its way into the spool or out of it. */
typedef struct {
    const Round *round;
    size_t index;
} Turn;

static bool spool_batch(void *data, const Features *batch, GError **error)
{
    const Turn *turn = data;
    if (turn->round->spool)
        return spool_add(turn->round->spool, turn->index, batch, error);
    g_autoptr(Features) audible = features_audible(batch);
    turn->round->outcomes[turn->index].rows = audible->rows->count;
    return true;
}

/* The cache keeps a clip's rows as one value, so only without it can they stream. */
static bool extract_take(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    Turn turn = {data, index};
    const Work *work = turn.round->work;
    const Clip *clip = &take_at(turn.round->takes, index)->clip;
    bool *done = &turn.round->outcomes[index].done;
    if (work->cached) {
        g_autoptr(Features) all = extractor_clip(work->extractor, clip, renderer, task, error);
        *done = all && spool_batch(&turn, all, error);
    } else {
        g_autoptr(Stream) stream = source_open(&clip->source, work->rate, task->progress, error);
        *done = stream && extractor_stream(work->extractor, stream, FRAMING_CLIP, spool_batch,
                                           &turn, task, error);
    }
    return *done;
}

static void add_value_columns(Work *work)
{
    g_auto(GStrv) names = extractor_column_names(work->extractor);
    for (int column = 0; column < work->columns; column++)
        table_add_column(work->table, DECIMALS_AS_NEEDED, "%s", names[column]);
}

static bool write_batch(void *data, const Features *features, GError **error)
{
    const Turn *turn = data;
    const Work *work = turn->round->work;
    const Item *item = take_at(turn->round->takes, turn->index)->item;
    const Corpus *corpus = work->corpus;
    g_autofree float *dense = g_new(float, work->columns);
    for (size_t row = 0; row < features->rows->count; row++) {
        table_put_text(work->table, item->name);
        table_put_number(work->table, item->source.start_s +
                                          (double)features_place(features, row).start / work->rate);
        table_put_text(work->table, work->labelled ? corpus->classes->pdata[item->label] : NULL);
        table_put_text(work->table, corpus->groups->pdata[item->group]);
        if (work->export != EXPORT_NPY) {
            rows_expand(features->rows, row, dense);
            for (int column = 0; column < work->columns; column++)
                table_put_number(work->table, dense[column]);
        }
        if (work->csv) {
            table_write_csv_rows(work->table, staged_stream(work->csv));
            table_clear_rows(work->table);
        }
    }
    if (work->array)
        npy_write_rows(staged_stream(work->array), features->rows);
    turn->round->outcomes[turn->index].rows += features->rows->count;
    return task_check(turn->round->task, error);
}

static bool run_round(Work *work, const GArray *takes, Task *task, GError **error)
{
    g_autoptr(Spool) spool = NULL;
    if (work->export != EXPORT_NONE && !(spool = spool_new(takes->len, error)))
        return false;
    g_autofree Outcome *outcomes = g_new0(Outcome, takes->len);
    Round round = {work, takes, task, spool, outcomes};
    if (!takes_for(takes, extract_take, &round, NULL, task, error))
        return false;
    for (size_t i = 0; i < takes->len; i++) {
        const Item *item = take_at(takes, i)->item;
        if (!outcomes[i].done)
            continue;
        if (spool && !spool_read(spool, i, write_batch, &(Turn){&round, i}, error))
            return false;
        if (outcomes[i].rows == 0)
            progress_notice(task->progress, NOTICE_WARNING, "%s: silent, so it has no rows",
                            item->name);
        work->rows[item->label] += outcomes[i].rows;
        work->total_rows += outcomes[i].rows;
    }
    return true;
}

static bool extract_all(Work *work, Task *task, GError **error)
{
    g_autoptr(GArray) takes = takes_of_corpus(work->corpus);
    const double left = 1 - task->spent;
    for (size_t first = 0, end = 0; first < takes->len; first = end) {
        for (double seconds = 0;
             end < takes->len && end - first < ROUND_CLIPS && seconds < ROUND_SECONDS;)
            seconds += take_at(takes, end++)->item->seconds;
        g_autoptr(GArray) round = takes_new();
        g_array_append_vals(round, take_at(takes, first), (unsigned)(end - first));
        Task part = task_part(task, left * round->len / takes->len);
        if (!run_round(work, round, &part, error))
            return false;
    }
    return true;
}

static Staged *open_output(Call *call, const char *typed, GError **error)
{
    const char *path = call_output_path(call, typed, error);
    return path ? staged_open(path, error) : NULL;
}

static Export choose_export(const Call *call, bool labelled)
{
    const char *output = call_text(call, "output");
    if (output && path_has_extension(output, ".npy"))
        return EXPORT_NPY;
    if (output && path_has_extension(output, ".csv"))
        return EXPORT_CSV;
    if (!output && call->job && (labelled || call_has(call, "shard")))
        return EXPORT_NONE;
    const bool prints_alone =
        (!output || g_str_equal(output, "-")) && call->depth == 0 && !call->host->owns_terminal;
    return prints_alone && call->invocation->format == FORMAT_CSV ? EXPORT_CSV : EXPORT_TABLE;
}

static bool open_outputs(Call *call, Work *work, GError **error)
{
    const char *output = call_has(call, "output") ? call_text(call, "output") : "-";
    work->export = choose_export(call, work->labelled);
    work->table = table_new("file,time:7,label,group");
    if (work->export != EXPORT_NPY)
        add_value_columns(work);
    if (work->export == EXPORT_NPY) {
        if (!(work->array = open_output(call, output, error)))
            return false;
        npy_write_header(staged_stream(work->array), 0, work->columns);
        output = call_keep(call, features_index_path(output));
    }
    if (work->export == EXPORT_NPY || work->export == EXPORT_CSV) {
        if (!(work->csv = open_output(call, output, error)))
            return false;
        table_write(work->table, FORMAT_CSV, staged_stream(work->csv));
    }
    return true;
}

static bool finish(Call *call, Work *work, GError **error)
{
    if (work->export == EXPORT_TABLE)
        return call_show(call, g_steal_pointer(&work->table), NULL, error);
    if (work->export == EXPORT_NONE) {
        Table *table = table_new("class,rows:0,columns:0");
        for (size_t c = 0; c < work->corpus->classes->len; c++) {
            table_put_text(table, work->corpus->classes->pdata[c]);
            table_put_number(table, (double)work->rows[c]);
            table_put_number(table, work->columns);
        }
        return call_show(call, table, NULL, error);
    }
    if (work->array) {
        if (fseek(staged_stream(work->array), 0, SEEK_SET) != 0)
            return fail_errno(error, staged_path(work->array));
        npy_write_header(staged_stream(work->array), work->total_rows, work->columns);
    }
    if ((work->array && !staged_commit(work->array, error)) || !staged_commit(work->csv, error))
        return false;
    if (staged_stream(work->csv) == stdout)
        return true;
    call_note(call, "wrote %zu row%s of %d features to %s%s%s", work->total_rows,
              plural(work->total_rows), work->columns, call_text(call, "output"),
              work->array ? ", and their index to " : "",
              work->array ? staged_path(work->csv) : "");
    return true;
}

static bool run_features(Call *call, GError **error)
{
    Settings settings = {0};
    FeatureSpec spec;
    if (call_has(call, "import") && call_has(call, "shard"))
        return fail_usage(error, "--import brings in a whole set, so it takes no --shard");
    if ((call_has(call, "as") || call_has(call, "index")) && !call_has(call, "import"))
        return fail_usage(error, "--as and --index go with --import X.npy");
    if (!call_settings(call, &settings, error) ||
        !feature_spec_parse(call_text(call, "features"), &settings, NULL, &spec, error))
        return false;
    g_autoptr(Dictionary) dictionary = NULL;
    if (feature_spec_traits(&spec).fitted &&
        (!(dictionary = call_chosen_dictionary(call, &settings, error)) ||
         !feature_spec_parse(call_text(call, "features"), &settings, NULL, &spec, error)))
        return false;
    g_autoptr(Corpus) corpus = call_data(call, 0, error);
    if (!corpus)
        return false;
    const int rate = settings_int(&settings, SETTING_RATE);
    if (call_has(call, "import"))
        return features_import(call, corpus, rate, error);
    g_auto(Work) work = {.corpus = corpus,
                         .labelled = corpus_is_dataset(corpus),
                         .rate = rate,
                         .extractor = extractor_new(&spec, dictionary, call_store(call)),
                         .cached = call_store(call),
                         .rows = g_new0(size_t, corpus->classes->len)};
    g_autoptr(Rows) shape = extractor_new_rows(work.extractor);
    work.columns = shape->columns;
    progress_set_stage(call->task.progress, "%s", spec.name);
    return open_outputs(call, &work, error) && extract_all(&work, &call->task, error) &&
           finish(call, &work, error) && call_shard_done(call, error);
}

static const Option FEATURES_OPTIONS[] = {
    {"features", VALUE_FEATURES, "SET", "best", "the feature set; + joins several", NULL, 0},
    {"dictionary", VALUE_DICTIONARY, "NAME|F.npy", NULL, "the dictionary, for codes and pooled",
     NULL, 0},
    {"import", VALUE_INPUT, "X.npy", NULL,
     "bring in features of your own, a row for each line of the index", NULL, 0},
    {"as", VALUE_TEXT, "SET", NULL, "the name that evaluate will know them by", NULL, 0},
    {"index", VALUE_INPUT, "F.csv", NULL, "their index (default: X.index.csv)", NULL, 0},
    OPTION_SHARD,
    {0},
};

const Command features_commands[] = {
    {
        .name = "features",
        .summary = "extract features, export them, or import your own",
        .details =
            "-o X.npy writes the rows, and beside them X.index.csv with each row's file, time "
            "(where its frame starts in the recording), label and group. -o X.csv holds both. "
            "Frames more than 40 dB under their clip's loudest are left out. Without -o, a "
            "dataset's features go to the cache, and plain files' are printed.",
        .examples = "features speech.wav --features sar+scc\n"
                    "features demo --features mfcc-stats -o mine.npy\n"
                    "features demo --import mine.npy --as mine",
        .arguments = {{"DATASET|FILE", VALUE_DATA, false, true}},
        .options = {FEATURES_OPTIONS, replace_options},
        .settings = SETTING_BIT(SETTING_SRR) | SETTING_BIT(SETTING_RATE) |
                    SETTING_BIT(SETTING_SPAN) | SETTING_BIT(SETTING_CONTEXT) |
                    SETTING_BIT(SETTING_FRAME) | SETTING_BIT(SETTING_SPARSITY),
        .flags = COMMAND_JOB | COMMAND_PLAIN_FILES | COMMAND_OWN_OUTPUT | COMMAND_AUDIO,
        .run = run_features,
    },
    {0},
};
