/* The Atoms view: its keys, and the ways into it. */
#include "ui/tui/atoms/atoms.h"

#include "ui/command/call.h"
#include "ui/command/depths.h"
#include "ui/report/text.h"
#include "ui/tui/bench.h"
#include "ui/tui/player.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"

enum { FEWEST_SAMPLES_IN_VIEW = 64, MOST_FREQUENCY_ZOOM = 64, DEEPEST_DB = 100 };

static Reading read_step(const Stepper *stepper, size_t step)
{
    const Selection *selection = ((const Atoms *)stepper)->selection;
    const size_t rank =
        step == stepper->steps ? selection->breakdown->book.count : selection_rank(selection, step);
    return (Reading){rank, breakdown_srr_db(selection->breakdown, rank)};
}

static void stepped(Stepper *stepper)
{
    Atoms *self = (Atoms *)stepper;
    self->depth =
        stepper->step == stepper->steps ? SIZE_MAX : selection_rank(self->selection, stepper->step);
    self->chosen = stepper->step;
    atoms_point_at_chosen(&stepper->view);
    atoms_update(self, STALE_STEP);
}

static void cursor_moved(View *view)
{
    Atoms *self = (Atoms *)view;
    const size_t rank = (size_t)sheet_get(view->sheet, "rank").number;
    stepper_go(&self->stepper, selection_within(self->selection, rank));
}

static void go_to_end(View *view, Key key)
{
    stepper_go((Stepper *)view, key == K_HOME ? 1 : SIZE_MAX);
}

static double seconds_of(const Atoms *self)
{
    const Breakdown *breakdown = self->selection->breakdown;
    return (double)breakdown->length / breakdown->tape->rate;
}

/* An atom far into the book is chosen without a step back to it, which would empty the map. */
static void go_to_time(Stepper *stepper, double seconds)
{
    static const double WIDEST_S = 20;
    Atoms *self = (Atoms *)stepper;
    const double whole = seconds_of(self);
    if (seconds > whole) {
        bench_complain(stepper->view.bench, "The audio ends at %.2f s", whole);
        return;
    }
    const int64_t sample = (int64_t)(seconds * self->breakdown->tape->rate);
    self->chosen = (size_t)(passage_find(atoms_scope(self).passage, sample) + 1);
    self->lens.time =
        stretch_around(seconds / whole, fmin(stretch_width(self->lens.time), WIDEST_S / whole));
    atoms_point_at_chosen(&stepper->view);
    atoms_update(self, STALE_LENS);
}

/* Zooming in closes on the chosen atom, while that is in view. */
static void look(View *view, Key key)
{
    Atoms *self = (Atoms *)view;
    Lens *lens = &self->lens;
    const Breakdown *breakdown = self->selection->breakdown;
    const int rate = breakdown->tape->rate;
    const Atom *atom = atoms_chosen(self);
    const Axis whole = lens_frequency((Lens){.linear = lens->linear}, rate);
    if (key == '+' || key == '=' || key == '-')
        lens->time = stretch_zoom(lens->time, key == '-' ? 0.5 : 2,
                                  atom ? atom_time_s(*atom, rate) / seconds_of(self) : NAN,
                                  FEWEST_SAMPLES_IN_VIEW / (double)breakdown->length);
    else if (key == '[' || key == ']')
        lens->frequency =
            stretch_zoom(lens->frequency, key == '[' ? 0.5 : 2,
                         atom ? axis_fraction(&whole, atom_frequency_hz(*atom, rate)) : NAN,
                         1.0 / MOST_FREQUENCY_ZOOM);
    else if (key == K_LEFT || key == K_RIGHT)
        lens->time = stretch_pan(lens->time, key == K_LEFT ? -0.25 : 0.25);
    else if (key == K_UP || key == K_DOWN)
        lens->frequency = stretch_pan(lens->frequency, key == K_DOWN ? -0.25 : 0.25);
    else if (key == 'f')
        *lens = (Lens){.time = lens->time, .linear = !lens->linear};
    else
        *lens = (Lens){.linear = lens->linear};
    atoms_update(self, STALE_LENS);
}

static bool on_map(const View *view)
{
    return ((const Atoms *)view)->pane == PANE_MAP;
}

static bool can_pan_time(const View *view)
{
    return on_map(view) && ((const Atoms *)view)->lens.time.hidden > 0;
}

static bool can_pan_frequency(const View *view)
{
    return on_map(view) && ((const Atoms *)view)->lens.frequency.hidden > 0;
}

static void change_pane(View *view, Key key)
{
    Atoms *self = (Atoms *)view;
    if (key == 'z')
        self->alone = !self->alone;
    else
        self->pane = (self->pane + (key == K_TAB ? 1 : PANE_COUNT - 1)) % PANE_COUNT;
}

/* A wrong filter leaves the old one, so that what is heard or saved is never a guess. */
static void filter_given(View *view, const char *text)
{
    Atoms *self = (Atoms *)view;
    g_autoptr(GError) error = NULL;
    Sieve sieve;
    if (!sieve_parse(text, &sieve, &error)) {
        bench_complain(view->bench, "%s", error->message);
        return;
    }
    self->sieve = sieve;
    g_free(self->filter);
    self->filter = g_strstrip(g_strdup(text));
    atoms_sift(self);
}

static void ask_filter(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view,
             (Question){.prompt = "Filter",
                        .initial = ((Atoms *)view)->filter,
                        .hint = "Any of: window>=4096 time=1..2.5 hz<300 amplitude>0.5 rank<=100",
                        .answered = filter_given});
}

static void drop_filter(View *view, G_GNUC_UNUSED Key key)
{
    filter_given(view, "");
}

static bool is_filtered(const View *view)
{
    return ((const Atoms *)view)->sieve.narrows;
}

static void model_given(View *view, const char *name)
{
    atoms_choose_model((Atoms *)view, name);
}

static void ask_model(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view, (Question){.prompt = "Model",
                              .initial = ((Atoms *)view)->provenance.judge ? NULL : "builtin",
                              .hint = "It labels the atoms so far. Tab lists the stored models; "
                                      "nothing, for none.",
                              .kind = VALUE_MODEL,
                              .answered = model_given});
}

static void depth_given(View *view, const char *text)
{
    Atoms *self = (Atoms *)view;
    g_autoptr(GError) error = NULL;
    double srr_db;
    if (!number_parse("srr", text, 0.01, DEEPEST_DB, &srr_db, &error)) {
        bench_complain(view->bench, "%s", error->message);
        return;
    }
    self->plan.depth = (Depth){srr_db, SIZE_MAX};
    self->depth = SIZE_MAX;
    atoms_decompose(self);
}

static void ask_depth(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view,
             (Question){.prompt = "SRR, dB",
                        .hint = "Decomposes again, until the signal is this far above the residual",
                        .answered = depth_given});
}

static bool can_decompose(const View *view)
{
    return ((const Atoms *)view)->tape;
}

static void open_atom(View *view, G_GNUC_UNUSED Key key)
{
    const Atoms *self = (Atoms *)view;
    view->animating = false;
    bench_open(view->bench, single_atom_view_new(view->bench, self->selection->breakdown,
                                                 selection_rank(self->selection, self->chosen)));
}

static bool has_chosen(const View *view)
{
    return ((const Atoms *)view)->chosen;
}

static void stop(View *view, G_GNUC_UNUSED Key key)
{
    if (!view->animating && !player_is_playing(view))
        atoms_stop_decomposing((Atoms *)view);
    view->animating = false;
    player_stop(view);
}

static bool is_busy(const View *view)
{
    return view->animating || player_is_playing(view) || atoms_are_coming((const Atoms *)view);
}

static const Binding BINDINGS[] = {
    {"x", "stop", "stop the sound, the animation or the decomposition", stop, is_busy},
    {"Esc", "clear", "drop the filter", drop_filter, is_filtered},
    STEPPER_BINDING_STEP,
    {"p", "play", "play the approximation that is in view", atoms_play, NULL},
    {"Tab", "pane", "the map, the book or the curves", change_pane, NULL},
    {"BackTab", NULL, NULL, change_pane, NULL},
    {"+ -", "zoom", "zoom in time, on the chosen atom", look, NULL},
    {"=", NULL, NULL, look, NULL},
    {"Left Right", "pan", "on the map: pan in time", look, can_pan_time},
    {"/", "filter", "keep some atoms, by window, time, hz, amplitude or rank", ask_filter, NULL},
    STEPPER_BINDINGS_FURTHER,
    {"d", "depth", "decompose again, to another SRR", ask_depth, can_decompose},
    {"m", "model", "choose a model, to see the class so far", ask_model, NULL},
    {"P", "residual", "play the residual", atoms_play, NULL},
    {"o", "signal", "play the signal itself", atoms_play, NULL},
    {"Enter", "atom", "the chosen atom alone", open_atom, has_chosen},
    {"e", "export", "export the book, its sound or the figure", atoms_export, NULL},
    {"E", NULL, "export the residual", atoms_export_residual, NULL},
    {"Home End", NULL, "the first or the last atom; also g and G", go_to_end, on_map},
    {"] [", NULL, "zoom in frequency", look, NULL},
    {"Up Down", NULL, "on the map, zoomed: pan in frequency", look, can_pan_frequency},
    {"f", NULL, "a linear or a logarithmic frequency axis", look, NULL},
    {"0", NULL, "see the whole again", look, NULL},
    {"z", NULL, "show this pane alone, or all three", change_pane, NULL},
    {0},
};

static char *status(const View *view)
{
    const Atoms *self = (const Atoms *)view;
    const double seconds = seconds_of(self);
    g_autofree char *steps = stepper_status(&self->stepper);
    g_autofree char *length =
        seconds < 100 ? g_strdup_printf("%.1f s", seconds) : text_clock(seconds);
    return g_strconcat(steps, "  ", length, NULL);
}

static void clear(View *view)
{
    Atoms *self = (Atoms *)view;
    sheet_free(view->sheet);
    tape_unref(self->tape);
    judge_unref(self->provenance.judge);
    breakdown_unref(self->breakdown);
    g_free(self->filter);
    selection_unref(self->selection);
    g_clear_pointer(&self->boxes, g_array_unref);
    outline_free(self->outline);
}

static Style style_row(const View *view, const Table *table, size_t row)
{
    return table_cell(table, row, 0).number > (double)((const Atoms *)view)->depth
               ? STYLE(STYLE_DIM)
               : STYLE(0);
}

static Atoms *atoms_new(Bench *bench, const char *title, Provenance provenance)
{
    static const StepperOps STEPS = {read_step, stepped, go_to_time};
    static const ViewOps OPS = {
        .about = "Matching pursuit explains the audio one atom at a time, and the SRR says how far "
                 "the signal stands above what is left. On the map each atom covers its own time "
                 "and band: long windows make flat tones, short ones make tall clicks. SAR is each "
                 "window's share of the amplitude so far.",
        .bindings = BINDINGS,
        .draw = atoms_draw,
        .status = status,
        .tick = stepper_tick,
        .clear = clear,
    };
    Atoms *self = view_new(bench, &OPS, sizeof *self, "%s", title);
    View *view = &self->stepper.view;
    self->stepper.ops = &STEPS;
    self->provenance = (Provenance){judge_ref(provenance.judge), provenance.uses_test_labels};
    self->depth = SIZE_MAX;
    view->sheet = sheet_new(
        view,
        (SheetOptions){.columns =
                           "rank=#,window,time_s=time,frequency_hz=Hz,amplitude=ampl.,srr_db=SRR?",
                       .uncounted = true,
                       .style = style_row,
                       .moved = cursor_moved,
                       .arranged = atoms_point_at_chosen});
    return self;
}

View *atoms_view_of_tape(Bench *bench, const char *title, Tape *tape, BreakdownPlan plan,
                         Provenance provenance)
{
    Atoms *self = atoms_new(bench, title, provenance);
    self->tape = tape_ref(tape);
    self->plan = plan;
    if (!plan.windows)
        self->plan.windows = DEFAULT_WINDOWS;
    if (!plan.depth.atoms)
        self->plan.depth = (Depth){settings_default().of[SETTING_SRR], SIZE_MAX};
    atoms_decompose(self);
    return &self->stepper.view;
}

View *atoms_view_of_breakdown(Bench *bench, const char *title, Breakdown *breakdown,
                              Provenance provenance)
{
    Atoms *self = atoms_new(bench, title, provenance);
    atoms_adopt(self, breakdown);
    return &self->stepper.view;
}

View *atoms_view_new(Bench *bench, const AtomsRequest *request)
{
    if (request->result)
        return frames_view_new(bench, request);
    const int rate = request->rate ? request->rate : (int)settings_default().of[SETTING_RATE];
    g_autoptr(Tape) tape = tape_of_clip(&request->clip, rate);
    const BreakdownPlan plan = {request->windows, request->depth, request->exact, NULL, NULL};
    return atoms_view_of_tape(bench, request->title, tape, plan, (Provenance){0});
}

static View *view_of_call(Bench *bench, Call *call, GError **error)
{
    g_auto(Decomposition) how = {0};
    AtomsRequest request = {0};
    if (!decomposition_parse(call->invocation, &how, error) ||
        !call_source(call, call_operand(call, 0), &request.clip.source, error))
        return NULL;
    request.title = call_keep(call, g_path_get_basename(call_operand(call, 0)));
    request.rate = how.rate;
    request.windows = how.windows;
    request.exact = how.exact;
    for (guint i = 0; i < how.depths->len; i++)
        if (g_array_index(how.depths, Depth, i).srr_db > request.depth.srr_db)
            request.depth = g_array_index(how.depths, Depth, i);
    View *view = atoms_view_new(bench, &request);
    if (call_has(call, "model"))
        atoms_choose_model((Atoms *)view, call_text(call, "model"));
    return view;
}

View *atoms_view_of_line(Bench *bench, const char *line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation = invocation_parse_line(line, bench_invocation(bench), &error);
    Call call = call_begin(invocation, &(Host){0}, (Task){0}, 0);
    View *view = invocation ? view_of_call(bench, &call, &error) : NULL;
    call_end(&call);
    if (!view)
        bench_complain(bench, "%s", error->message);
    return view;
}
