/* One frame's OMP code over a learned dictionary, step by step. */
#include "ui/tui/atoms/entries.h"

#include "src/base/maths.h"
#include "src/inspect/code_steps.h"
#include "ui/tui/atoms/pictures.h"
#include "ui/tui/atoms/stepper.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"

typedef struct {
    CodeRequest request; /* its sample is the frame's first */
    CodeSteps *steps;
} Coded;

typedef struct {
    Stepper stepper;
    Coded shown;
    size_t wanted; /* the first sample of the frame that was last asked for */
} Code;

static const Dictionary *dictionary_of(const Code *self)
{
    return self->shown.request.codebook->dictionary;
}

static size_t length_of(const Code *self)
{
    return (size_t)dictionary_of(self)->atoms->columns;
}

static void coded_clear(Coded *coded)
{
    codebook_unref(coded->request.codebook);
    tape_unref(coded->request.tape);
    code_steps_free(coded->steps);
}

static void free_coded(void *data)
{
    coded_clear(data);
    g_free(data);
}

/* Audio under one frame long is padded with zeros, as feature extraction pads it. */
static bool encode(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Coded *coded = data;
    const CodeRequest request = coded->request;
    const Rows *atoms = request.codebook->dictionary->atoms;
    const size_t length = (size_t)atoms->columns;
    g_autoptr(GArray) samples =
        tape_read(request.tape, request.sample, length, task->progress, error);
    if (!samples)
        return false;
    if (samples->len < length && request.sample > 0)
        return fail(error, "The audio has no frame at %.3f s",
                    (double)request.sample / request.tape->rate);
    g_autofree float *frame = g_new0(float, length);
    maths_kernels()->add_scaled(frame, 1, (void *)samples->data, samples->len);
    return (coded->steps = code_steps_new(atoms, request.codebook->sparsity, frame, task, error));
}

static Table *steps_table(const Code *self)
{
    const Dictionary *dictionary = dictionary_of(self);
    const CodeSteps *steps = self->shown.steps;
    const float *coefficients = rows_values(steps->coefficients, self->stepper.step);
    Table *table = table_new("step:0,atom:0,class,frequency_hz:0,coefficient:4,srr_db:2");
    for (size_t i = 0; i < steps->count; i++) {
        const int atom = steps->atoms[i];
        table_put_number(table, (double)i + 1);
        table_put_number(table, atom);
        table_put_text(table, dictionary->classes->pdata[dictionary_atom_class(dictionary, atom)]);
        table_put_number(table, self->shown.request.codebook->hz[atom]);
        table_put_number(table, i < self->stepper.step ? coefficients[i] : 0);
        table_put_number(table, code_steps_srr_db(steps, i + 1));
    }
    return table;
}

static void stepped(Stepper *stepper)
{
    sheet_set_table(stepper->view.sheet, steps_table((Code *)stepper));
    sheet_go_to(stepper->view.sheet, MAX(stepper->step, 1) - 1);
}

static void encoded(View *view, void *data)
{
    Code *self = (Code *)view;
    Coded *coded = data;
    const bool at_end = self->stepper.step == self->stepper.steps;
    code_steps_free(self->shown.steps);
    self->shown.steps = g_steal_pointer(&coded->steps);
    self->shown.request.sample = coded->request.sample;
    self->stepper.steps = self->shown.steps->count;
    stepper_go(&self->stepper, at_end ? SIZE_MAX : self->stepper.step);
    view->ready = true;
}

static const LoadOps ENCODE = {encode, encoded, free_coded, false};

static void go_to_sample(Code *self, size_t sample)
{
    Coded coded = {self->shown.request, NULL};
    coded.request.sample = self->wanted = sample - sample % length_of(self);
    codebook_ref(coded.request.codebook);
    tape_ref(coded.request.tape);
    view_load(&self->stepper.view, &ENCODE, g_memdup2(&coded, sizeof coded));
}

static void go_to_time(Stepper *stepper, double seconds)
{
    Code *self = (Code *)stepper;
    go_to_sample(self, (size_t)fmin(seconds * dictionary_of(self)->rate, 0x1p50));
}

static void change_frame(View *view, Key key)
{
    Code *self = (Code *)view;
    const size_t from = view_loading(view, &ENCODE) ? self->wanted : self->shown.request.sample;
    go_to_sample(self, key == ']' ? from + length_of(self) : from - MIN(from, length_of(self)));
}

static Reading read_step(const Stepper *stepper, size_t step)
{
    return (Reading){step, code_steps_srr_db(((const Code *)stepper)->shown.steps, step)};
}

static void cursor_moved(View *view)
{
    stepper_go((Stepper *)view, (size_t)sheet_row(view->sheet) + 1);
}

/* The caller frees the samples. */
static float *voice_samples(const Code *self, Voice voice)
{
    const Rows *residuals = self->shown.steps->residuals;
    const float *residual = rows_values(residuals, self->stepper.step);
    const size_t length = length_of(self);
    float *samples =
        g_memdup2(voice == VOICE_RESIDUAL ? residual : residuals->values, length * sizeof(float));
    if (voice == VOICE_APPROXIMATION)
        maths_kernels()->add_scaled(samples, -1, residual, length);
    return samples;
}

static Figure *waves_figure(View *view)
{
    const Code *self = (Code *)view;
    const size_t length = length_of(self);
    const double peak = 1.1 * maths_kernels()->peak(self->shown.steps->residuals->values, length);
    const Axis time = {"Time (ms)",
                       .to = 1000.0 * (double)(length - 1) / dictionary_of(self)->rate};
    Figure *figure = figure_new();
    for (Voice voice = 0; voice < VOICE_COUNT; voice++) {
        g_autofree float *samples = voice_samples(self, voice);
        panel_add_wave(figure_add_panel(figure, NULL, time, (Axis){.from = -peak, .to = peak}, 1),
                       voice_labels[voice], samples, length, 0, time.to);
    }
    return figure;
}

/* Each class's share of the coefficients' magnitudes. */
static void draw_shares(const Code *self, Cells *cells, Rect line)
{
    const Dictionary *dictionary = dictionary_of(self);
    const CodeSteps *steps = self->shown.steps;
    const float *coefficients = rows_values(steps->coefficients, self->stepper.step);
    g_autofree double *sums = g_new0(double, dictionary->classes->len);
    double total = 0;
    for (size_t i = 0; i < self->stepper.step; i++) {
        sums[dictionary_atom_class(dictionary, steps->atoms[i])] += fabsf(coefficients[i]);
        total += fabsf(coefficients[i]);
    }
    draw_text(cells, &line, STYLE(0), "frame at %.3f s   ",
              (double)self->shown.request.sample / dictionary->rate);
    if (dictionary->classes->len < 2 || total == 0)
        return;
    draw_text(cells, &line, STYLE(0), "amplitude so far:");
    for (guint class = 0; class < dictionary->classes->len; class ++)
        if (sums[class] > 0)
            draw_text(cells, &line, STYLE_ACCENT, " %s %.0f%%",
                      (char *)dictionary->classes->pdata[class], 100 * sums[class] / total);
}

static void draw_details(const Code *self, Cells *cells, Rect area)
{
    const Dictionary *dictionary = dictionary_of(self);
    const size_t step = self->stepper.step;
    const Rect first = area.width > 70 ? draw_split(cells, &area, area.width / 2)
                                       : rect_take_top(&area, area.height / 2);
    g_autoptr(Figure) wave = figure_new(), decay = figure_new();
    if (step)
        figure_add_samples(wave, rows_values(dictionary->atoms, self->shown.steps->atoms[step - 1]),
                           length_of(self), dictionary->rate, false);
    stepper_add_decay(&self->stepper, decay, false);
    figure_draw(wave, cells, rect_inset(draw_pane(cells, first, false, "Atom, ms"), 1));
    figure_draw(decay, cells, rect_inset(draw_pane(cells, area, false, "Decay, dB"), 1));
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Code *self = (Code *)view;
    draw_provenance((Provenance){NULL, self->shown.request.uses_test_labels}, cells, &area);
    draw_shares(self, cells, rect_inset(rect_take_top(&area, 1), 1));
    /* These heights give the three waves equal rows, beside their axis. */
    const int spare = area.height - CLAMP(area.height * 2 / 5, 4, 16);
    Rect lower = area;
    area = rect_take_top(&lower, spare < 11 ? 7 : spare < 15 ? 11 : spare - spare % 3);
    g_autoptr(Figure) waves = waves_figure(view);
    figure_draw(waves, cells, rect_inset(area, 1));
    if (lower.height < 6) {
        sheet_draw(view->sheet, cells, lower);
        return;
    }
    const Rect list = draw_split(cells, &lower, CLAMP(lower.width / 2 + 6, 44, 50));
    sheet_draw(view->sheet, cells, draw_pane(cells, list, false, "Code"));
    draw_details(self, cells, lower);
}

/* One frame is a click, so it is repeated, which gives its timbre at a pitch of the frame rate. */
static void play(View *view, Key key)
{
    const Code *self = (Code *)view;
    g_autofree float *samples = voice_samples(self, key == 'p'   ? VOICE_APPROXIMATION
                                                    : key == 'P' ? VOICE_RESIDUAL
                                                                 : VOICE_SIGNAL);
    player_play_loop(view, samples, length_of(self), dictionary_of(self)->rate);
}

static char *status(const View *view)
{
    return stepper_status((const Stepper *)view);
}

static Style style_row(const View *view, G_GNUC_UNUSED const Table *table, size_t row)
{
    const Code *self = (const Code *)view;
    return row >= self->stepper.step                                   ? STYLE(STYLE_DIM)
           : self->shown.steps->atoms[row] == self->shown.request.atom ? STYLE_KEY
                                                                       : STYLE(0);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    coded_clear(&((Code *)view)->shown);
}

View *code_view_new(Bench *bench, const char *title, CodeRequest request)
{
    static const Binding BINDINGS[] = {
        STEPPER_BINDING_STEP,
        {"[ ]", "frame", "the frame before or after", change_frame, NULL},
        {"p", "play", "play the approximation, over and over", play, NULL},
        STEPPER_BINDINGS_FURTHER,
        {"P", "residual", "play the residual", play, NULL},
        {"o", "signal", "play the frame itself", play, NULL},
        {0},
    };
    static const StepperOps STEPS = {read_step, stepped, go_to_time};
    static const ViewOps OPS = {
        .about = "Orthogonal matching pursuit adds the atom that best matches the residual, and "
                 "then fits all the coefficients again, so they change from step to step.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .tick = stepper_tick,
        .figure = waves_figure,
        .clear = clear,
    };
    Code *self = view_new(bench, &OPS, sizeof *self, "%s", title);
    View *view = &self->stepper.view;
    self->stepper.ops = &STEPS;
    self->shown.request = request;
    codebook_ref(request.codebook);
    tape_ref(request.tape);
    view->sheet = sheet_new(
        view, (SheetOptions){
                  .columns = "step=#,atom,class*,coefficient=coef.,srr_db=SRR?,frequency_hz=Hz?",
                  .uncounted = true,
                  .style = style_row,
                  .moved = cursor_moved});
    go_to_sample(self, request.sample);
    return view;
}
