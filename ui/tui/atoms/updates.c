/* The Atoms view's background work. */
#include "ui/tui/atoms/atoms.h"

#include "src/experiment/votes.h"
#include "ui/command/stored.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"
#include "ui/tui/sheet.h"

/* A longer book is listed a page at a time, around the chosen atom. */
enum { MOST_LISTED = 150000 };

/* Any load's request and answer; each uses a few of the fields. */
typedef struct {
    Tape *tape;
    BreakdownPlan plan;
    Breakdown *breakdown;
    Sieve sieve;
    Scope scope; /* holds a reference to its selection */
    size_t rank;
    Table *table;
    GArray *boxes;
    double sar[MOST_SCALES];
    Outline *outline;
    const Invocation *invocation;
    char *model;
    Judge *judge;
    Verdict verdict;
} Work;

static void free_work(void *data)
{
    Work *work = data;
    tape_unref(work->tape);
    breakdown_unref(work->breakdown);
    selection_unref(work->scope.passage.selection);
    table_free(work->table);
    g_clear_pointer(&work->boxes, g_array_unref);
    outline_free(work->outline);
    g_free(work->model);
    judge_unref(work->judge);
    g_free(work);
}

static void start(Atoms *self, const LoadOps *ops, Work work)
{
    view_load(&self->stepper.view, ops, g_memdup2(&work, sizeof work));
}

void atoms_adopt(Atoms *self, Breakdown *breakdown)
{
    breakdown_unref(self->breakdown);
    self->breakdown = breakdown_ref(breakdown);
    self->resift = true;
    atoms_update(self, STALE_LIST);
}

static void partly_decomposed(View *view, void *breakdown)
{
    atoms_adopt((Atoms *)view, breakdown);
}

static void post_partial(void *load, Breakdown *breakdown)
{
    load_post(load, partly_decomposed, breakdown, (GDestroyNotify)breakdown_unref);
}

static bool decompose(Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    work->plan.partial = post_partial;
    work->plan.data = load;
    progress_set_stage(task->progress, "Decomposing…");
    return (work->breakdown = breakdown_run(work->tape, work->plan, task, error));
}

static void decomposed(View *view, void *data)
{
    atoms_adopt((Atoms *)view, ((Work *)data)->breakdown);
}

static const LoadOps DECOMPOSE = {decompose, decomposed, free_work, false};

void atoms_decompose(Atoms *self)
{
    Tape *tape = self->breakdown ? self->breakdown->tape : self->tape;
    start(self, &DECOMPOSE, (Work){.tape = tape_ref(tape), .plan = self->plan});
}

void atoms_stop_decomposing(Atoms *self)
{
    view_cancel_load(&self->stepper.view, &DECOMPOSE);
}

bool atoms_are_coming(const Atoms *self)
{
    return view_loading(&self->stepper.view, &DECOMPOSE);
}

static bool list(G_GNUC_UNUSED Load *load, G_GNUC_UNUSED Task *task, void *data,
                 G_GNUC_UNUSED GError **error)
{
    Work *work = data;
    if (!work->scope.passage.selection)
        work->scope.passage.selection = selection_new(work->breakdown, &work->sieve);
    const Selection *selection = work->scope.passage.selection;
    const int rate = selection->breakdown->tape->rate;
    const size_t middle = selection_within(selection, work->rank);
    const size_t end = MIN(MAX(middle + MOST_LISTED / 2, MOST_LISTED), selection->book.count);
    Table *table = work->table =
        table_new("rank:0,window:0,time_s:3,frequency_hz:1,amplitude:3,srr_db:2");
    for (size_t i = end - MIN(end, MOST_LISTED); i < end; i++) {
        const Atom atom = selection->book.atoms[i];
        const size_t rank = selection_rank(selection, i + 1);
        table_put_number(table, (double)rank);
        table_put_number(table, atom.window);
        table_put_number(table, atom_time_s(atom, rate));
        table_put_number(table, atom_frequency_hz(atom, rate));
        table_put_number(table, atom.amplitude);
        table_put_number(table, breakdown_srr_db(selection->breakdown, rank));
    }
    return true;
}

/* The chosen atom's row, which may lie beyond either end of the table. */
static ssize_t chosen_row(const Atoms *self)
{
    const Table *table = sheet_table(self->stepper.view.sheet);
    const size_t first = table_rows(table) ? (size_t)table_cell(table, 0, 0).number : 1;
    return (ssize_t)MAX(self->chosen, 1) -
           (ssize_t)MAX(selection_within(self->selection, first), 1);
}

void atoms_point_at_chosen(View *view)
{
    Atoms *self = (Atoms *)view;
    const ssize_t row = chosen_row(self), rows = (ssize_t)table_rows(sheet_table(view->sheet));
    if (row >= 0 && row < rows)
        sheet_go_to(view->sheet, (size_t)row);
    else if (self->selection->book.count > MOST_LISTED && rows == MOST_LISTED)
        atoms_update(self, STALE_LIST);
}

static void set_selection(Atoms *self, Selection *selection)
{
    if (selection == self->selection)
        return;
    /* A long file's length is a guess until its end, and a zoomed view keeps to its seconds. */
    Stretch *time = &self->lens.time;
    if (time->hidden > 0) {
        const double scale =
            (double)self->selection->breakdown->length / (double)selection->breakdown->length;
        const double width = scale * stretch_width(*time);
        *time = stretch_around(scale * time->start + width / 2, width);
    }
    selection_unref(self->selection);
    self->selection = selection_ref(selection);
    self->stepper.steps = selection->book.count;
    self->chosen = self->stepper.step = selection_within(selection, self->depth);
    self->stale |= STALE_STEP;
}

static void listed(View *view, void *data)
{
    Work *work = data;
    set_selection((Atoms *)view, work->scope.passage.selection);
    view->ready = true;
    sheet_set_table(view->sheet, g_steal_pointer(&work->table));
    atoms_update((Atoms *)view, 0);
}

static bool map(G_GNUC_UNUSED Load *load, G_GNUC_UNUSED Task *task, void *data,
                G_GNUC_UNUSED GError **error)
{
    Work *work = data;
    const Passage passage = work->scope.passage;
    ScaleTotals totals = {0};
    book_add_totals(passage_book(passage), passage.selection->breakdown->bases->windows, &totals);
    scale_totals_sar(&totals, work->sar);
    work->boxes = map_boxes(&work->scope);
    return true;
}

static void mapped(View *view, void *data)
{
    Atoms *self = (Atoms *)view;
    Work *work = data;
    g_clear_pointer(&self->boxes, g_array_unref);
    self->boxes = g_steal_pointer(&work->boxes);
    memcpy(self->sar, work->sar, sizeof self->sar);
    atoms_update(self, 0);
}

static bool trace(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    return (work->outline = passage_outline(work->scope.passage, OUTLINE_BINS, task, error));
}

static void traced(View *view, void *data)
{
    Atoms *self = (Atoms *)view;
    outline_free(self->outline);
    self->outline = g_steal_pointer(&((Work *)data)->outline);
    atoms_update(self, 0);
}

/* All of a held tape, or of a long one, the first block's worth of what is in view. */
static bool judge(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    const Model *model = work->judge->model;
    Passage passage = work->scope.passage;
    const Tape *tape = passage.selection->breakdown->tape;
    passage.first = tape->held ? 0 : passage.first;
    passage.count = tape->held ? SIZE_MAX : MIN(passage.count, PURSUIT_MOST_SAMPLES);
    g_autoptr(Stream) stream =
        stream_resample(passage_open(passage, VOICE_APPROXIMATION, task->progress, NULL),
                        tape->rate, model->spec.settings.of[SETTING_RATE], error);
    g_autoptr(Votes) votes =
        stream ? votes_of_stream(model, stream, FRAMING_CLIP, task, error) : NULL;
    if (votes)
        work->verdict = votes_verdict(votes, model);
    return votes;
}

static void judged(View *view, void *data)
{
    Atoms *self = (Atoms *)view;
    const Work *work = data;
    self->verdict = work->verdict;
    self->judged = work->judge == self->provenance.judge;
    atoms_update(self, 0);
}

static const LoadOps LIST = {list, listed, free_work, false};
static const LoadOps MAP = {map, mapped, free_work, false};
static const LoadOps TRACE = {trace, traced, free_work, false};
static const LoadOps JUDGE = {judge, judged, free_work, false};

/* At once where that is quick, so that the very next key acts on the new atoms. */
void atoms_sift(Atoms *self)
{
    enum { MOST_AT_ONCE = 1000000 };
    view_cancel_load(&self->stepper.view, &LIST);
    self->resift = self->breakdown->book.count > MOST_AT_ONCE;
    if (!self->resift) {
        g_autoptr(Selection) selection = selection_new(self->breakdown, &self->sieve);
        set_selection(self, selection);
    }
    atoms_update(self, STALE_LIST);
}

bool atoms_waves_lag(const Atoms *self)
{
    return !self->breakdown->tape->held && view_loading(&self->stepper.view, &TRACE);
}

bool atoms_verdict_lags(const Atoms *self)
{
    return view_loading(&self->stepper.view, &JUDGE) && !self->stepper.view.animating;
}

/* Work that is running is left to end and then done again, so that a held key shows pictures as
 * fast as they can be made; but slow work is cut short. */
static bool is_due(Atoms *self, unsigned what, const LoadOps *ops, bool slow)
{
    const View *view = &self->stepper.view;
    const bool due = self->stale & what && ((slow && !view->animating) || !view_loading(view, ops));
    if (due)
        self->stale &= ~what;
    return due;
}

static Work on_scope(const Atoms *self)
{
    selection_ref(self->selection);
    return (Work){.scope = atoms_scope(self), .judge = judge_ref(self->provenance.judge)};
}

void atoms_update(Atoms *self, unsigned stale)
{
    const bool is_long = !self->breakdown->tape->held;
    self->stale |= stale | (is_long && stale & STALE_WAVES ? STALE_VERDICT : 0);
    if (is_due(self, STALE_LIST, &LIST, false)) {
        Work work =
            self->resift ? (Work){.breakdown = breakdown_ref(self->breakdown)} : on_scope(self);
        work.sieve = self->sieve;
        work.rank = self->resift ? self->depth : selection_rank(self->selection, self->chosen);
        self->resift = false;
        start(self, &LIST, work);
    }
    if (!self->selection)
        return;
    if (is_due(self, STALE_MAP, &MAP, false))
        start(self, &MAP, on_scope(self));
    if (is_due(self, STALE_WAVES, &TRACE, is_long))
        start(self, &TRACE, on_scope(self));
    const Judge *chosen = self->provenance.judge;
    if (chosen && chosen->model->extractor && is_due(self, STALE_VERDICT, &JUDGE, true))
        start(self, &JUDGE, on_scope(self));
}

static bool fetch_model(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Work *work = data;
    Call call = call_begin(work->invocation, NULL, *task, 0);
    work->judge = judge_new(call_model(&call, work->model, error), work->model);
    call_end(&call);
    if (work->judge && !work->judge->model->extractor)
        return fail(error, "%s: this model cannot take plain audio", work->model);
    return work->judge;
}

static void set_judge(Atoms *self, Judge *chosen)
{
    judge_unref(self->provenance.judge);
    self->provenance.judge = judge_ref(chosen);
    self->judged = false;
    if (self->breakdown)
        atoms_update(self, STALE_VERDICT);
}

static void model_fetched(View *view, void *data)
{
    set_judge((Atoms *)view, ((Work *)data)->judge);
}

void atoms_choose_model(Atoms *self, const char *name)
{
    static const LoadOps MODEL = {fetch_model, model_fetched, free_work, false};
    const Invocation *invocation = bench_invocation(self->stepper.view.bench);
    view_cancel_load(&self->stepper.view, &MODEL);
    if (*name)
        start(self, &MODEL, (Work){.invocation = invocation, .model = g_strdup(name)});
    else
        set_judge(self, NULL);
}
