/* Saving any view's table or figure. */
#include "ui/tui/bench_private.h"

#include "src/base/staged.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet_private.h"

typedef struct {
    char *path;
    TableFormat format;
    const Figure *figure;
    Figure *own_figure;
    Table *table;
    Content *content; /* with `order`, in place of `table` */
    GArray *order;
} Export;

static bool has_table(const View *view)
{
    return view->ops->table || view_has_row(view);
}

static bool has_figure(const View *view)
{
    return view->ops->figure || output_view_figure(view);
}

bool view_can_export(const View *view)
{
    return view->ready && !view_is_menu(view) && !view_is_browser(view) &&
           (has_table(view) || has_figure(view));
}

static bool write_file(G_GNUC_UNUSED Load *load, G_GNUC_UNUSED Task *task, void *data,
                       GError **error)
{
    Export *export = data;
    if (export->figure)
        return figure_export(export->figure, export->path, error);
    if (export->content)
        export->table = table_select(export->content->table, export->order);
    g_autoptr(Staged) staged = staged_open(export->path, error);
    if (!staged)
        return false;
    table_write(export->table, export->format, staged_stream(staged));
    return staged_commit(staged, error);
}

static void written(View *view, void *data)
{
    bench_say(view->bench, "Saved %s", ((Export *)data)->path);
}

static void export_free(void *data)
{
    Export *export = data;
    g_free(export->path);
    figure_free(export->own_figure);
    table_free(export->table);
    content_unref(export->content);
    g_clear_pointer(&export->order, g_array_unref);
    g_free(export);
}

static void save(View *view, const char *path)
{
    static const LoadOps OPS = {write_file, written, export_free, true};
    Export export = {0};
    const bool image = figure_is_image_path(path);
    if (image && view->ops->figure) {
        export.figure = export.own_figure = view->ops->figure(view);
    } else if (image) {
        export.figure = output_view_figure(view);
    } else if (!table_format_of_path(path, &export.format)) {
        bench_complain(view->bench, "%s: the name must end in %s%s%s", path,
                       has_table(view) ? ".csv, .json, .md, .tex or .txt" : "",
                       has_table(view) && has_figure(view) ? ", or " : "",
                       has_figure(view) ? ".png, .svg or .pdf" : "");
        return;
    } else if (view->ops->table) {
        export.table = view->ops->table(view);
    } else if (view->sheet) {
        export.content = content_ref(view->sheet->content);
        export.order = g_array_ref(view->sheet->order);
    }
    if (!export.figure && !export.table && !export.content) {
        bench_complain(view->bench, "There is no %s here to export", image ? "figure" : "table");
        return;
    }
    export.path = g_strdup(path);
    view_load(view, &OPS, g_memdup2(&export, sizeof export));
}

void view_export(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *hint = g_strconcat(
        "The ending chooses: ", has_table(view) ? ".csv .json .md .tex .txt for the table" : "",
        has_table(view) && has_figure(view) ? "; " : "",
        has_figure(view) ? ".png .svg .pdf for the figure" : "", NULL);
    g_autofree char *name = view_file_name(view, has_table(view) ? ".csv" : ".png");
    view_ask_path(view, hint, name, save);
}
