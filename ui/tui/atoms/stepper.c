#include "ui/tui/atoms/stepper.h"

#include "src/formats/text.h"
#include "ui/tui/bench.h"
#include "ui/tui/question.h"

#include <string.h>

static void move(Stepper *stepper, size_t step)
{
    stepper->step = MIN(step, stepper->steps);
    stepper->ops->moved(stepper);
}

void stepper_go(Stepper *stepper, size_t step)
{
    stepper->view.animating = false;
    move(stepper, step);
}

/* The first step that reaches both, else the last. */
static size_t step_reaching(const Stepper *stepper, Reading wanted)
{
    size_t low = 0, high = stepper->steps;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const Reading reading = stepper->ops->read(stepper, middle);
        if (reading.atoms >= wanted.atoms && reading.srr_db >= wanted.srr_db)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* To the next whole decibel. */
static void step_by_level(Stepper *stepper, bool forth)
{
    const size_t step = stepper->step;
    const double here = stepper->ops->read(stepper, forth || !step ? step : step - 1).srr_db;
    stepper_go(stepper, step_reaching(stepper, (Reading){0, floor(here) + forth}));
}

void stepper_step(View *view, Key key)
{
    Stepper *stepper = (Stepper *)view;
    const size_t stride = key == '<' || key == '>' ? 10 : 1;
    if (key == '{' || key == '}')
        step_by_level(stepper, key == '}');
    else if (key == '.' || key == '>')
        stepper_go(stepper, stepper->step + stride);
    else
        stepper_go(stepper, stepper->step - MIN(stride, stepper->step));
}

static bool cut_unit(char *text, const char *unit)
{
    if (!g_str_has_suffix(text, unit))
        return false;
    text[strlen(text) - strlen(unit)] = 0;
    g_strchomp(text);
    return true;
}

static void jump(View *view, const char *answer)
{
    Stepper *stepper = (Stepper *)view;
    g_autofree char *text = g_strstrip(g_ascii_strdown(answer, -1));
    const bool level = cut_unit(text, "db");
    const bool time = !level && (cut_unit(text, "s") || strpbrk(text, ".:"));
    double value;
    if (!text_time(text, &value) || value < 0)
        bench_complain(view->bench, "'%s' is no atom (37), SRR (8dB) or time (1.5s, 2:05)", answer);
    else if (time)
        stepper->ops->go_to_time(stepper, value);
    else if (level)
        stepper_go(stepper, step_reaching(stepper, (Reading){0, value}));
    else
        stepper_go(stepper,
                   step_reaching(stepper, (Reading){(size_t)fmin(value, 1e15), -INFINITY}));
}

void stepper_ask_jump(View *view, G_GNUC_UNUSED Key key)
{
    view->animating = false;
    view_ask(view, (Question){.prompt = "Jump to",
                              .hint = "An atom (37), an SRR (8dB) or a time (1.5s, 2:05)",
                              .answered = jump});
}

void stepper_animate(View *view, G_GNUC_UNUSED Key key)
{
    Stepper *stepper = (Stepper *)view;
    view->animating = !view->animating;
    if (view->animating && stepper->step == stepper->steps)
        move(stepper, 0);
    stepper->glide = (double)stepper->step;
}

/* The first atoms matter most, so the pace grows with the step. Any book takes a few seconds. */
void stepper_tick(View *view, double elapsed_s)
{
    static const double FIRST_ATOMS_PER_S = 2, DURATION_S = 10;
    Stepper *stepper = (Stepper *)view;
    const double growth = log1p((double)stepper->steps) / DURATION_S;
    stepper->glide += elapsed_s * (FIRST_ATOMS_PER_S + growth * stepper->glide);
    if ((size_t)stepper->glide != stepper->step)
        move(stepper, (size_t)stepper->glide);
    view->animating = stepper->step < stepper->steps;
}

char *stepper_status(const Stepper *stepper)
{
    const Reading now = stepper->ops->read(stepper, stepper->step);
    if (isnan(now.srr_db))
        return g_strdup("SRR none: silence");
    return g_strdup_printf("SRR %.2f dB  atom %zu of %zu", now.srr_db, now.atoms,
                           stepper->ops->read(stepper, stepper->steps).atoms);
}

void stepper_add_decay(const Stepper *stepper, Figure *figure, bool labelled)
{
    enum { MOST_POINTS = 200 };
    const size_t count = MIN(stepper->steps + 1, MOST_POINTS);
    Point points[MOST_POINTS] = {0};
    for (size_t i = 0; i < count; i++) {
        const double share = (double)i / (double)MAX(count - 1, 1);
        /* The curve bends most at its start. */
        const size_t step =
            count > stepper->steps ? i : (size_t)(share * share * (double)stepper->steps);
        const Reading reading = stepper->ops->read(stepper, step);
        points[i] = (Point){(double)reading.atoms, -reading.srr_db};
    }
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){.label = labelled ? "Atoms" : NULL, .to = points[count - 1].x},
        (Axis){.label = labelled ? "Residual (dB)" : NULL}, 1);
    panel_add_line(panel, NULL, points, NULL, count);
    if (stepper->step < stepper->steps)
        panel_add_cursor(panel, (double)stepper->ops->read(stepper, stepper->step).atoms);
}
