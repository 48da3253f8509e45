/* The Atoms view's sounds and files. All hold the atoms that pass the filter, up to the step. */
#include "ui/tui/atoms/atoms.h"

#include "src/base/staged.h"
#include "ui/command/book_report.h"
#include "ui/report/tables.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/question.h"

typedef struct {
    Scope scope; /* holds a reference to its selection */
    Voice voice;
    char *path;
    TableFormat format;
    Figure *figure; /* NULL for the map, which is made afresh */
} Order;

static Order *order_new(const Atoms *self, Voice voice, const char *path)
{
    selection_ref(self->selection);
    const Order order = {.scope = atoms_scope(self), .voice = voice, .path = g_strdup(path)};
    return g_memdup2(&order, sizeof order);
}

static void order_free(void *data)
{
    Order *order = data;
    selection_unref(order->scope.passage.selection);
    g_free(order->path);
    figure_free(order->figure);
    g_free(order);
}

static Stream *open_voice(void *data, Progress *progress, GError **error)
{
    const Order *order = data;
    return passage_open(order->scope.passage, order->voice, progress, error);
}

static Sound sound_of(const Atoms *self, Voice voice)
{
    return (Sound){open_voice, order_free, order_new(self, voice, NULL),
                   self->selection->breakdown->tape->rate, hash_of(voice_names[voice])};
}

void atoms_play(View *view, Key key)
{
    Atoms *self = (Atoms *)view;
    self->voice = key == 'p' ? VOICE_APPROXIMATION : key == 'P' ? VOICE_RESIDUAL : VOICE_SIGNAL;
    self->voice_from_s = atoms_scope(self).time.from;
    player_play(view, sound_of(self, self->voice));
}

/* A CSV is written in pieces, since the table of a long book would be large. */
static bool write_book(const Order *order, GError **error)
{
    g_autoptr(Staged) file = staged_open(order->path, error);
    if (!file)
        return false;
    const Book book = passage_book(order->scope.passage);
    const size_t piece = order->format == FORMAT_CSV ? 1 << 16 : book.count + 1;
    for (size_t done = 0; done == 0 || done < book.count; done += piece) {
        g_autoptr(Table) table =
            book_table((Book){book.atoms + done, MIN(piece, book.count - done)},
                       order->scope.passage.selection->breakdown->tape->rate);
        if (done == 0)
            table_write(table, order->format, staged_stream(file));
        else
            table_write_csv_rows(table, staged_stream(file));
    }
    return staged_commit(file, error);
}

static Figure *map_figure(const Scope *scope, Task *task, GError **error)
{
    g_autoptr(Outline) outline = passage_outline(scope->passage, OUTLINE_BINS, task, error);
    if (!outline)
        return NULL;
    g_autoptr(GArray) boxes = map_boxes(scope);
    Figure *figure = figure_new();
    figure_add_map(figure, scope, boxes, NULL, NAN, 4);
    for (Voice voice = 0; voice < VOICE_COUNT; voice++)
        figure_add_voice(figure, scope, outline, voice, NAN, 1);
    return figure;
}

static bool write_order(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Order *order = data;
    if (!figure_is_image_path(order->path))
        return write_book(order, error);
    if (!order->figure)
        order->figure = map_figure(&order->scope, task, error);
    return order->figure && figure_export(order->figure, order->path, error);
}

static void order_written(View *view, void *data)
{
    bench_say(view->bench, "Saved %s", ((Order *)data)->path);
}

static void save(View *view, const char *path)
{
    static const LoadOps WRITE = {write_order, order_written, order_free, true};
    const Atoms *self = (Atoms *)view;
    TableFormat format = FORMAT_CSV;
    const bool image = figure_is_image_path(path);
    if (!image && !table_format_of_path(path, &format)) {
        sound_save(view, sound_of(self, VOICE_APPROXIMATION), path);
        return;
    }
    Order *order = order_new(self, VOICE_SIGNAL, path);
    order->format = format;
    order->figure = image && self->pane == PANE_CURVES ? atoms_curves_figure(self) : NULL;
    view_load(view, &WRITE, order);
}

void atoms_export(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *name = view_file_name(view, ".csv");
    g_autofree char *hint = g_strdup_printf(
        "The ending chooses: .csv .json .md .tex .txt for the book so far; .wav .flac .ogg for its "
        "sound in view; .png .svg .pdf for the %s",
        ((Atoms *)view)->pane == PANE_CURVES ? "curves" : "map");
    view->animating = false;
    view_ask_path(view, hint, name, save);
}

static void save_residual(View *view, const char *path)
{
    sound_save(view, sound_of((Atoms *)view, VOICE_RESIDUAL), path);
}

void atoms_export_residual(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *name = view_file_name(view, "-residual.wav");
    view->animating = false;
    view_ask_path(view, "The residual in view, as .wav, .flac or .ogg", name, save_residual);
}
