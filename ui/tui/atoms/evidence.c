#include "ui/tui/atoms/evidence.h"

#include "db/results.h"
#include "src/base/maths.h"
#include "src/experiment/scatter.h"
#include "src/sparse/omp.h"

#include <inttypes.h>

void heard_clear(Heard *heard)
{
    tape_unref(heard->tape);
    judge_unref(heard->provenance.judge);
    codebook_unref(heard->codebook);
    votes_free(heard->votes);
    outline_free(heard->outline);
    table_free(heard->table);
    g_clear_pointer(&heard->spans, g_array_unref);
}

void heard_free(void *data)
{
    heard_clear(data);
    g_free(data);
}

void look_clear(Look *look)
{
    tape_unref(look->tape);
    judge_unref(look->judge);
    codebook_unref(look->codebook);
    g_clear_pointer(&look->places, g_array_unref);
    ballot_free(look->ballot);
    selection_unref(look->selection);
    g_clear_pointer(&look->boxes, g_array_unref);
}

void look_free(void *data)
{
    look_clear(data);
    g_free(data);
}

Place place_at(const Heard *heard, size_t row)
{
    return g_array_index(heard->votes->places, Place, row);
}

/* The true class has the first lane, and the classes with most votes the rest. */
static void choose_lanes(Heard *heard, size_t *counts, int classes)
{
    int used = 0;
    for (int next = heard->request.truth; used < MOST_LANES && next >= 0; used++) {
        heard->lanes[used] = next;
        counts[next] = 0;
        next = -1;
        for (int class = 0; class < classes; class ++)
            if (counts[class] > (next < 0 ? 0 : counts[next]))
                next = class;
    }
    heard->lanes[used] = -1;
    for (guint i = 0; i < heard->spans->len; i++) {
        LaneSpan *span = &g_array_index(heard->spans, LaneSpan, i);
        int lane = 0;
        while (lane < used && heard->lanes[lane] != span->lane)
            lane++;
        span->lane = lane;
    }
}

/* Frames overlap, so a vote is drawn over the part of its frame that is nearest to its centre. */
static void tabulate(Heard *heard)
{
    const Judge *judge = heard->provenance.judge;
    const Rows *probabilities = heard->votes->probabilities;
    const double rate = heard->tape->rate, gate_db = places_gate_db(heard->votes->places);
    const double reach = feature_spec_traits(&judge->model->spec).short_frames ? 0.5 : 0.25;
    g_autofree size_t *counts = g_new0(size_t, (size_t)probabilities->columns);
    heard->spans = g_array_new(false, false, sizeof(LaneSpan));
    Table *table = heard->table =
        table_new("frame:0,start_s:3,level_db:1,vote,confidence:2,true_class:2");
    for (size_t row = 0; row < probabilities->count; row++) {
        const Place place = place_at(heard, row);
        const float *values = rows_values(probabilities, row);
        const int best = classifier_best(values, probabilities->columns);
        const bool voted = place.level_db > gate_db;
        const double centre = (double)place.start + place.length / 2.0;
        const LaneSpan span = {(centre - reach * place.length) / rate,
                               (centre + reach * place.length) / rate, values[best], best, NULL};
        g_array_append_vals(heard->spans, &span, voted);
        counts[best] += voted;
        table_put_number(table, (double)row + 1);
        table_put_number(table, (double)place.start / rate);
        table_put_number(table, isfinite(place.level_db) ? place.level_db : NAN);
        table_put_text(table, voted ? judge_class(judge, best) : "(too quiet)");
        table_put_number(table, voted ? values[best] : NAN);
        table_put_number(table, voted ? values[heard->request.truth] : NAN);
    }
    choose_lanes(heard, counts, probabilities->columns);
}

static bool fetch_model(Heard *heard, Workspace *workspace, GError **error)
{
    const AtomsRequest *request = &heard->request;
    g_autoptr(Result) result = result_load(workspace, request->result, error);
    if (!result)
        return false;
    if (request->row >= result->rows->len || request->fold >= result->folds ||
        request->truth >= (int)result->classes->len)
        return fail(error, "result %" PRId64 " has been replaced", request->result);
    g_autofree char *name = g_strdup_printf("the model of fold %d", request->fold + 1);
    Model *model =
        result_model(result, request->row, request->fold, workspace_store(workspace), error);
    heard->provenance = (Provenance){judge_new(model, name), result->uses_test_labels};
    if (model && model->dictionary)
        heard->codebook = codebook_new(ballot_dictionary(model, request->truth),
                                       settings_int(&model->spec.settings, SETTING_SPARSITY));
    return model;
}

static bool trace(Heard *heard, Task *task, GError **error)
{
    const size_t rows = heard->votes->places->len;
    const Place last = rows ? place_at(heard, rows - 1) : (Place){0};
    heard->outline = outline_new(0, (size_t)(last.start + last.length) / OUTLINE_BINS + 2);
    g_autoptr(Stream) stream = tape_open(heard->tape, 0, SIZE_MAX, task->progress, error);
    return stream && outline_read(heard->outline, stream, NULL, task, error);
}

bool heard_run(Load *load, Task *task, void *data, GError **error)
{
    Heard *heard = data;
    Workspace *workspace = load_workspace(load, error);
    if (!workspace || !fetch_model(heard, workspace, error))
        return false;
    const Model *model = heard->provenance.judge->model;
    g_autoptr(Tape) given = heard->tape;
    given->rate = settings_int(&model->spec.settings, SETTING_RATE);
    if (!(heard->tape = tape_hold(given, task->progress, error)) ||
        !(heard->votes = votes_of_clip(model, &given->clip, heard->request.truth,
                                       workspace_store(workspace), task, error)) ||
        !trace(heard, task, error))
        return false;
    heard->verdict = votes_verdict(heard->votes, model);
    tabulate(heard);
    return true;
}

Exhibit exhibit_of(const Look *look)
{
    return g_array_index(look->ballot->books, Exhibit, look->book % look->ballot->books->len);
}

/* A learned atom is drawn over its short frame, at its spectral centroid. */
static void box_codes(Look *look, const Rows *codes)
{
    static const float HALF_BAND = 1.03F;
    const Dictionary *dictionary = look->codebook->dictionary;
    const float seconds = (float)dictionary->atoms->columns / (float)dictionary->rate;
    const size_t count = codes->count * (size_t)codes->width;
    const float loudest = maths_kernels()->peak(codes->values, count);
    const float floor_hz = (float)lens_frequency((Lens){0}, dictionary->rate).from;
    look->boxes = g_array_new(false, false, sizeof(Box));
    for (size_t i = 0; i < count; i++) {
        const size_t frame = i / (size_t)codes->width;
        const float hz = MAX(look->codebook->hz[codes->indices[i]], floor_hz);
        const Box box = {(float)frame * seconds, (float)(frame + 1) * seconds, hz / HALF_BAND,
                         hz * HALF_BAND, 20 * log10f(fabsf(codes->values[i]) / loudest)};
        g_array_append_vals(look->boxes, &box, codes->values[i] != 0);
    }
    look->atoms = look->boxes->len;
}

static bool code_span(Look *look, Task *task, GError **error)
{
    const Rows *atoms = look->codebook->dictionary->atoms;
    const GArray *samples = look->ballot->tape->held;
    const size_t length = (size_t)atoms->columns, frames = samples->len / length;
    g_autoptr(Coder) coder = coder_new(atoms, look->codebook->sparsity);
    g_autoptr(Rows) codes = coder_new_codes(coder);
    double left = 0;
    if (!coder_encode(coder, (void *)samples->data, frames, codes, &left, task, error))
        return false;
    look->srr_db = decibels(maths_kernels()->energy((void *)samples->data, frames * length) / left);
    box_codes(look, codes);
    return true;
}

static Scope whole_scope(const Look *look)
{
    return scope_of(look->selection, look->atoms, (Lens){0});
}

bool look_run(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Look *look = data;
    look->ballot = ballot_new(look->judge->model, look->tape, look->places, look->row, task, error);
    if (!look->ballot)
        return false;
    if (look->codebook && !look->ballot->used)
        return code_span(look, task, error);
    Breakdown *breakdown = exhibit_of(look).breakdown;
    look->selection = selection_new(breakdown, &(Sieve){0});
    look->atoms = breakdown->book.count;
    look->srr_db = breakdown_srr_db(breakdown, look->atoms);
    const Scope scope = whole_scope(look);
    look->boxes = map_boxes(&scope);
    return true;
}

Figure *look_figure(const Look *look)
{
    enum { CODES_RANGE_DB = 40 };
    Figure *figure = figure_new();
    if (look->selection) {
        const Scope scope = whole_scope(look);
        figure_add_map(figure, &scope, look->boxes, NULL, NAN, 1);
        return figure;
    }
    const Tape *span = look->ballot->tape;
    const Place place = g_array_index(look->places, Place, look->row);
    Panel *panel =
        figure_add_panel(figure, NULL, lens_time((Lens){0}, (double)span->held->len / span->rate),
                         lens_frequency((Lens){0}, span->rate), 1);
    panel_add_boxes(panel, (Axis){.label = "Amplitude (dB)", .from = -CODES_RANGE_DB},
                    (void *)look->boxes->data, look->boxes->len, -1);
    if (place.length < (int)span->held->len)
        panel_add_cursor(panel, (double)(place.start - look->ballot->start) / span->rate);
    return figure;
}
