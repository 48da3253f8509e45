/* One timeline: its waveform and lanes over the list of its spans. */
#include "ui/tui/timeline/editor.h"

#include "ui/command/timeline_figure.h"
#include "ui/command/timeline_output.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

enum { LEAST_FIGURE_ROWS = 8, MOST_FIGURE_ROWS = 30, LANE_NAME_COLUMNS = 10, STEPS_PER_JUMP = 10 };

static const double NARROWEST_S = 4, FINEST_S = 0.02, MOST_INSPECTED_S = 30;
static const double DOUBTFUL = 0.8;

static const Timeline *spans_of(const Editor *editor)
{
    return editor->shown.stored->spans;
}

static bool has_range(const View *view)
{
    return !isnan(((const Editor *)view)->anchor_s);
}

/* −1 in a gap. */
static ssize_t span_at(const Timeline *timeline, double time_s)
{
    const size_t index = timeline_find(timeline, time_s);
    return index < timeline->spans->len && timeline_span(timeline, index).start_s <= time_s
               ? (ssize_t)index
               : -1;
}

TimelineSpan editor_target(const Editor *editor)
{
    const Timeline *spans = spans_of(editor);
    const double seconds = editor->shown.stored->seconds, cursor_s = editor->cursor_s;
    if (has_range(&editor->view)) {
        const double end_s = fmax(editor->anchor_s, cursor_s);
        return (TimelineSpan){.start_s = fmin(editor->anchor_s, cursor_s),
                              .end_s = end_s > seconds - FINEST_S ? seconds : end_s};
    }
    const size_t index = timeline_find(spans, cursor_s);
    if (span_at(spans, cursor_s) >= 0)
        return timeline_span(spans, index);
    return (TimelineSpan){.start_s = index ? timeline_span(spans, index - 1).end_s : 0,
                          .end_s = index < spans->spans->len ? timeline_span(spans, index).start_s
                                                             : seconds};
}

static void show_around(Editor *editor, double middle_s, double width_s)
{
    const double seconds = editor->shown.stored->seconds;
    width_s = fmin(fmax(width_s, NARROWEST_S), seconds);
    editor->from_s = fmax(0, fmin(middle_s - width_s / 2, seconds - width_s));
    editor->to_s = editor->from_s + width_s;
}

void editor_go_to(Editor *editor, double time_s)
{
    editor->cursor_s = fmax(0, fmin(time_s, editor->shown.stored->seconds - 1e-5));
    if (editor->cursor_s < editor->from_s || editor->cursor_s > editor->to_s)
        show_around(editor, editor->cursor_s, editor->to_s - editor->from_s);
    const ssize_t index = span_at(spans_of(editor), editor->cursor_s);
    if (index >= 0)
        sheet_go_to(editor->view.sheet, (size_t)index);
}

static void moved(View *view)
{
    Editor *editor = (Editor *)view;
    const double start_s = sheet_get(view->sheet, "start").number;
    if (view_has_row(view) &&
        span_at(spans_of(editor), editor->cursor_s) != span_at(spans_of(editor), start_s))
        editor_go_to(editor, start_s);
}

/* The label that the reference gives most of the span, or NULL. */
static const char *reference_label(const Timeline *reference, TimelineSpan span)
{
    const char *label = NULL;
    double longest = 0;
    for (size_t i = timeline_find(reference, span.start_s);
         i < reference->spans->len && timeline_span(reference, i).start_s < span.end_s; i++) {
        const TimelineSpan own = timeline_span(reference, i);
        const double shared = fmin(own.end_s, span.end_s) - fmax(own.start_s, span.start_s);
        label = shared > longest ? own.label : label;
        longest = fmax(longest, shared);
    }
    return label;
}

static Table *rows_of(const Shown *shown)
{
    Table *table = table_new("start,end,seconds:2,label,confidence:2,state,reference");
    for (size_t i = 0; i < shown->stored->spans->spans->len; i++) {
        const TimelineSpan span = timeline_span(shown->stored->spans, i);
        table_put(table, (Cell){clock_of(span.start_s, 2).text, span.start_s});
        table_put(table, (Cell){clock_of(span.end_s, 2).text, span.end_s});
        table_put_number(table, span.end_s - span.start_s);
        table_put_text(table, span.label);
        table_put_number(table, span.confidence);
        table_put_text(table, SPAN_STATE_NAMES[span.state]);
        table_put_text(table, shown->reference ? reference_label(shown->reference, span) : NULL);
    }
    return table;
}

static void loaded(View *view, Shown *shown)
{
    Editor *editor = (Editor *)view;
    const double cursor_s = editor->cursor_s;
    shown_clear(&editor->shown);
    editor->shown = *shown;
    *shown = (Shown){0};
    if (!view->ready)
        editor->to_s = editor->shown.stored->seconds;
    view->ready = true;
    view_set_title(view, "%s", spans_of(editor)->recording);
    sheet_set_table(view->sheet, rows_of(&editor->shown));
    editor_go_to(editor, cursor_s);
}

static void refresh(View *view)
{
    shown_load(view, ((Editor *)view)->shown.id, loaded);
}

static Style style_span(G_GNUC_UNUSED const View *view, const Table *table, size_t row)
{
    if (!g_str_equal(table_get(table, row, "state").text, SPAN_STATE_NAMES[SPAN_PREDICTED]))
        return STYLE_GOOD;
    return table_get(table, row, "confidence").number < DOUBTFUL ? STYLE_WARNING : STYLE(0);
}

static double playhead_s(const Editor *editor)
{
    return editor->playing_from_s + player_position(&editor->view);
}

static void draw(View *view, Cells *cells, Rect area)
{
    Editor *editor = (Editor *)view;
    const double heard_s = playhead_s(editor), width_s = editor->to_s - editor->from_s;
    if (heard_s > editor->to_s)
        show_around(editor, heard_s + width_s / 2, width_s);
    const int rows = CLAMP(area.height * 3 / 5, LEAST_FIGURE_ROWS, MOST_FIGURE_ROWS);
    const Rect picture = rect_inset(rect_take_top(&area, rows), 1);
    editor->columns = picture.width - LANE_NAME_COLUMNS;
    const TimelineFrame frame = {
        .from_s = editor->from_s,
        .to_s = editor->to_s,
        .columns = editor->columns,
        .chosen = has_range(view) ? -1 : span_at(spans_of(editor), editor->cursor_s),
        .cursors_s = {isnan(heard_s) ? editor->cursor_s : heard_s, editor->anchor_s}};
    /* On the smallest screens the list alone shows the reference. */
    g_autoptr(Figure) figure = timeline_figure(
        editor->shown.stored, rows > LEAST_FIGURE_ROWS + 3 ? editor->shown.reference : NULL, frame);
    figure_draw(figure, cells, picture);
    sheet_draw(view->sheet, cells, area);
}

static char *status(const View *view)
{
    const Editor *editor = (const Editor *)view;
    const TimelineSpan target = editor_target(editor);
    if (has_range(view))
        return g_strdup_printf("range %s to %s", clock_of(target.start_s, 2).text,
                               clock_of(target.end_s, 2).text);
    const double heard_s = playhead_s(editor);
    return g_strdup_printf("%s of %s%s",
                           clock_of(isnan(heard_s) ? editor->cursor_s : heard_s, 2).text,
                           clock_of(editor->shown.stored->seconds, 0).text,
                           editor->shown.stored->replaced ? ", whose audio has changed" : "");
}

static void step(View *view, Key key)
{
    Editor *editor = (Editor *)view;
    const double column_s = (editor->to_s - editor->from_s) / MAX(editor->columns, 1);
    const double steps = key == 'H'      ? -STEPS_PER_JUMP
                         : key == 'L'    ? STEPS_PER_JUMP
                         : key == K_LEFT ? -1
                                         : 1;
    editor_go_to(editor, round((editor->cursor_s + steps * fmax(column_s, FINEST_S)) / FINEST_S) *
                             FINEST_S);
}

static void pan(View *view, Key key)
{
    Editor *editor = (Editor *)view;
    const double width_s = editor->to_s - editor->from_s,
                 shift_s = (key == '<' ? -0.5 : 0.5) * width_s;
    show_around(editor, editor->from_s + width_s / 2 + shift_s, width_s);
    editor_go_to(editor, editor->cursor_s + shift_s);
}

static void zoom(View *view, Key key)
{
    Editor *editor = (Editor *)view;
    show_around(editor, editor->cursor_s, (editor->to_s - editor->from_s) * (key == '-' ? 2 : 0.5));
}

static void frame_target(Editor *editor, double least_s)
{
    const TimelineSpan target = editor_target(editor);
    show_around(editor, (target.start_s + target.end_s) / 2,
                fmax(least_s, 1.5 * (target.end_s - target.start_s)));
}

static void fit(View *view, Key key)
{
    frame_target((Editor *)view, key == '0' ? INFINITY : 0);
}

static bool is_less_sure(const Timeline *spans, size_t a, size_t b)
{
    const double first = timeline_span(spans, a).confidence,
                 second = timeline_span(spans, b).confidence;
    return first < second || (first == second && a < b);
}

/* The least sure of the predicted spans that are surer than `after`, which may be −1. */
static ssize_t next_in_doubt(const Timeline *spans, ssize_t after)
{
    ssize_t found = -1;
    for (size_t i = 0; i < spans->spans->len; i++)
        if (timeline_span(spans, i).state == SPAN_PREDICTED &&
            (after < 0 || is_less_sure(spans, (size_t)after, i)) &&
            (found < 0 || is_less_sure(spans, i, (size_t)found)))
            found = (ssize_t)i;
    return found;
}

static void go_to_doubt(View *view, G_GNUC_UNUSED Key key)
{
    Editor *editor = (Editor *)view;
    const Timeline *spans = spans_of(editor);
    const ssize_t last =
        editor->doubted_s == editor->cursor_s ? span_at(spans, editor->cursor_s) : -1;
    ssize_t found = next_in_doubt(spans, last);
    if (found < 0)
        found = next_in_doubt(spans, -1);
    if (found < 0) {
        bench_say(view->bench, "All of it is reviewed. a adapts the model to it.");
        return;
    }
    editor->anchor_s = NAN;
    editor_go_to(editor, timeline_span(spans, (size_t)found).start_s);
    editor->doubted_s = editor->cursor_s;
    frame_target(editor, MOST_INSPECTED_S);
}

static void toggle_range(View *view, G_GNUC_UNUSED Key key)
{
    Editor *editor = (Editor *)view;
    editor->anchor_s = has_range(view) ? NAN : editor->cursor_s;
}

static Clip clip_of(const Editor *editor, double start_s, double end_s)
{
    Clip clip = {.source = editor->shown.stored->source};
    clip.source.content = (Hash){0}; /* the file may have changed since */
    clip.source.start_s = start_s;
    clip.source.end_s = end_s > start_s ? end_s : 0;
    return clip;
}

static void play(View *view, Key key)
{
    Editor *editor = (Editor *)view;
    if (player_is_playing(view)) {
        const double heard_s = playhead_s(editor);
        player_stop(view);
        if (key == 'P' && !isnan(heard_s))
            editor_go_to(editor, round(heard_s / FINEST_S) * FINEST_S);
        return;
    }
    const TimelineSpan target = editor_target(editor);
    editor->playing_from_s = key == 'P' ? editor->cursor_s : target.start_s;
    const Clip clip = clip_of(editor, editor->playing_from_s, key == 'P' ? 0 : target.end_s);
    player_play_clip(view, &clip, view->title);
}

static void open_atoms(View *view, G_GNUC_UNUSED Key key)
{
    const Editor *editor = (Editor *)view;
    const TimelineSpan target = editor_target(editor);
    const double start_s =
        fmax(target.start_s, fmin(editor->cursor_s, target.end_s - MOST_INSPECTED_S));
    const double end_s = fmax(start_s + FINEST_S, fmin(target.end_s, start_s + MOST_INSPECTED_S));
    g_autofree char *title =
        g_strdup_printf("%s to %s", clock_of(start_s, 2).text, clock_of(end_s, 2).text);
    bench_open(view->bench,
               atoms_view_new(view->bench, &(AtomsRequest){.clip = clip_of(editor, start_s, end_s),
                                                           .title = title}));
}

static void adapt_now(View *view)
{
    start_adapting(view, ((Editor *)view)->shown.stored->model);
}

static void adapt(View *view, G_GNUC_UNUSED Key key)
{
    offer_adapting(view, ((Editor *)view)->shown.stored->model, adapt_now);
}

static void segment_again(View *view, G_GNUC_UNUSED Key key)
{
    const StoredTimeline *stored = ((Editor *)view)->shown.stored;
    offer_segmenting(view, (const char *[]){stored->spans->recording, NULL}, stored->model);
}

static void export_labels(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *line =
        g_strdup_printf("timeline export %" G_GINT64_FORMAT " --labels textgrid -o labels/",
                        ((Editor *)view)->shown.id);
    bench_open(view->bench, form_view_new(view->bench, line));
}

static Table *table(View *view)
{
    return spans_table(&((Editor *)view)->shown.stored, 1, SPANS_WITH_STATE);
}

static Figure *figure(View *view)
{
    const Editor *editor = (Editor *)view;
    TimelineFrame frame = timeline_whole(editor->shown.stored);
    frame.from_s = editor->from_s;
    frame.to_s = editor->to_s;
    return timeline_figure(editor->shown.stored, editor->shown.reference, frame);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    shown_clear(&((Editor *)view)->shown);
}

static const Binding BINDINGS[] = {
    {"Esc", "drop range", "drop the range", toggle_range, has_range},
    {"w", "least sure", "go to the least certain span; again, to the next least", go_to_doubt,
     NULL},
    {"p", "play", "play the span or the range, or stop", play, NULL},
    {"y", "confirm", "confirm the span or the range", edit_confirm, NULL},
    {"r", "correct", "correct its label", edit_ask_label, NULL},
    {"u", "undo", "undo the last change", edit_undo, NULL},
    {"a", "adapt", "adapt the model to all that is confirmed or corrected", adapt, NULL},
    {"+ -", "zoom", "zoom in and out, round the cursor", zoom, NULL},
    {"=", NULL, NULL, zoom, NULL},
    {"Enter", "atoms", "the atoms of the span, or of 30 s of it from the cursor", open_atoms, NULL},
    {"R", "segment again", "segment again, with the adapted model if there is one", segment_again,
     NULL},
    {"[ ]", "boundary", "make the span start, or end, at the cursor", edit_boundary, NULL},
    {"v", "range", "start a range at the cursor, to confirm or correct", toggle_range, NULL},
    {"S M B O Z", NULL, "correct to speech, music, both, other or silence", edit_label, NULL},
    {"x", NULL, "give the span or the range back to the model", edit_reset, NULL},
    {"P", NULL, "play on from the cursor; again, to stop and bring the cursor there", play, NULL},
    {"Left Right", NULL, "move the cursor; H and L go ten times as far", step, NULL},
    {"H L", NULL, NULL, step, NULL},
    {"< >", "pan", "pan by half a screen", pan, NULL},
    {"z 0", NULL, "zoom to the span; show the whole recording", fit, NULL},
    {"E", NULL, "write a label file, or cut the spans out as audio", export_labels, NULL},
    {0},
};

View *timeline_view_new(Bench *bench, int64_t id)
{
    static const ViewOps OPS = {
        .about =
            "A bar is as tall as the model is sure, and silence has none. Zoomed far out, it shows "
            "the share of its time. Confirmed and "
            "corrected spans outlast any new run, and only they are learned from. A label file "
            "beside the recording shows as the reference.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .refresh = refresh,
        .table = table,
        .figure = figure,
        .clear = clear,
    };
    Editor *editor = view_new(bench, &OPS, sizeof *editor, "%" G_GINT64_FORMAT, id);
    editor->shown.id = id;
    editor->anchor_s = editor->doubted_s = NAN;
    editor->view.sheet = sheet_new(
        &editor->view,
        (SheetOptions){.columns = "start,end?,seconds?,label*,confidence=sure,state,reference*",
                       .style = style_span,
                       .moved = moved,
                       .arranged = moved});
    return &editor->view;
}
