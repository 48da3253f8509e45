/* A sheet's cursor, marks and keys. */
#include "ui/tui/sheet_private.h"

#include "ui/tui/bench_private.h"
#include "ui/tui/question.h"

#include <string.h>

enum { ARRANGED_AT_ONCE = 20000 }; /* cells, which take a few milliseconds at most */

Sheet *sheet_new(View *view, SheetOptions options)
{
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.view = view,
                     .options = options,
                     .content = content_new(table_new(""), NULL),
                     .order = g_array_new(false, false, sizeof(uint32_t)),
                     .filter = g_strdup("")};
    sheet->options.columns = g_strdup(options.columns);
    sheet->wanted = content_ref(sheet->content);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    if (!sheet)
        return;
    loads_cancel(sheet->view, sheet);
    content_unref(sheet->content);
    content_unref(sheet->wanted);
    g_array_unref(sheet->order);
    g_free((char *)sheet->options.columns);
    g_free(sheet->filter);
    g_free(sheet->sort);
    g_free(sheet->marks);
    g_free(sheet);
}

static uint32_t row_at(const Sheet *sheet, size_t place)
{
    return g_array_index(sheet->order, uint32_t, place);
}

static const Cell *key_of(const Table *table, size_t row)
{
    return &g_array_index(table->cells, Cell, row * table_columns(table));
}

static guint hash_key(const void *data)
{
    const Cell *cell = data;
    if (isnan(cell->number))
        return cell->text ? g_str_hash(cell->text) : 0;
    return g_int64_hash(&(gint64){llround(cell->number)});
}

static gboolean same_key(const void *first, const void *second)
{
    const Cell *a = first, *b = second;
    return isnan(a->number) && isnan(b->number) ? !g_strcmp0(a->text, b->text)
                                                : a->number == b->number;
}

static void carry_marks(Sheet *sheet, const Table *table)
{
    const Table *old = sheet->content->table;
    g_autofree uint8_t *before = sheet->marks;
    sheet->marks = g_new0(uint8_t, table_rows(table));
    if (!sheet->marked)
        return;
    const size_t shared = MIN(table_rows(old), table_rows(table));
    g_autoptr(GHashTable) moved = g_hash_table_new(hash_key, same_key);
    for (size_t row = 0; row < table_rows(old); row++) {
        if (before[row] && row < shared && same_key(key_of(old, row), key_of(table, row)))
            sheet->marks[row] = 1;
        else if (before[row])
            g_hash_table_add(moved, (void *)key_of(old, row));
    }
    sheet->marked = 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        sheet->marks[row] |=
            g_hash_table_size(moved) && g_hash_table_remove(moved, key_of(table, row));
        sheet->marked += sheet->marks[row];
    }
}

/* Where the cursor's row is in the new order; where it is gone, the cursor stays put. */
static size_t carried_cursor(const Sheet *sheet, const Content *content, const GArray *order)
{
    const ssize_t row = sheet_row(sheet);
    const uint32_t *rows = (const void *)order->data;
    if (row < 0 || sheet->to_top || !order->len)
        return 0;
    const Cell *key = key_of(sheet->content->table, (size_t)row);
    const size_t here = MIN(sheet->cursor, order->len - 1);
    for (size_t i = 0; i < order->len; i++) {
        const size_t place = (here + i) % order->len;
        if (content == sheet->content ? rows[place] == row
                                      : same_key(key, key_of(content->table, rows[place])))
            return place;
    }
    return here;
}

static void adopt(Sheet *sheet, Content *content, GArray *order)
{
    sheet->cursor = carried_cursor(sheet, content, order);
    sheet->to_top = false;
    if (content != sheet->content) {
        carry_marks(sheet, content->table);
        content_unref(sheet->content);
        sheet->content = content_ref(content);
        sheet->column = MAX(MIN(sheet->column, content->count - 1), 0);
    }
    g_array_unref(sheet->order);
    sheet->order = order;
    if (sheet->options.arranged)
        sheet->options.arranged(sheet->view);
}

typedef struct {
    Sheet *sheet;
    Content *content;
    char *filter, *sort;
    bool descending;
    GArray *order;
} Arranging;

static bool run_arranging(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Arranging *work = data;
    work->order =
        content_arrange(work->content, work->filter, work->sort, work->descending, task->progress);
    return task_check(task, error);
}

static void arranging_done(G_GNUC_UNUSED View *view, void *data)
{
    Arranging *work = data;
    adopt(work->sheet, work->content, g_steal_pointer(&work->order));
}

static void free_arranging(void *data)
{
    Arranging *work = data;
    content_unref(work->content);
    g_clear_pointer(&work->order, g_array_unref);
    g_free(work->filter);
    g_free(work->sort);
    g_free(work);
}

static void arrange(Sheet *sheet)
{
    static const LoadOps OPS = {run_arranging, arranging_done, free_arranging, false};
    Content *content = sheet->wanted;
    loads_cancel(sheet->view, sheet);
    if (content->table->cells->len <= ARRANGED_AT_ONCE || (!*sheet->filter && !sheet->sort)) {
        adopt(sheet, content,
              content_arrange(content, sheet->filter, sheet->sort, sheet->descending, NULL));
        return;
    }
    Arranging *work = g_new(Arranging, 1);
    *work = (Arranging){sheet,
                        content_ref(content),
                        g_strdup(sheet->filter),
                        g_strdup(sheet->sort),
                        sheet->descending,
                        NULL};
    loads_start(sheet->view, sheet, &OPS, work);
}

void sheet_set_table(Sheet *sheet, Table *table)
{
    content_unref(sheet->wanted);
    sheet->wanted = content_new(table, sheet->options.columns);
    arrange(sheet);
}

void sheet_set_filter(Sheet *sheet, const char *filter)
{
    if (g_str_equal(filter, sheet->filter))
        return;
    g_free(sheet->filter);
    sheet->filter = g_strdup(filter);
    sheet->to_top = *filter;
    arrange(sheet);
}

void sheet_sort(Sheet *sheet, const char *column, bool descending)
{
    char *name = g_strdup(column);
    g_free(sheet->sort);
    sheet->sort = name;
    sheet->descending = descending;
    sheet->to_top = true;
    arrange(sheet);
}

const char *sheet_filter(const Sheet *sheet)
{
    return sheet->filter;
}

const Table *sheet_table(const Sheet *sheet)
{
    return sheet->content->table;
}

ssize_t sheet_row(const Sheet *sheet)
{
    return sheet->order->len ? (ssize_t)row_at(sheet, sheet->cursor) : -1;
}

Cell sheet_get(const Sheet *sheet, const char *column)
{
    const ssize_t row = sheet_row(sheet);
    return row < 0 ? (Cell){NULL, NAN} : table_get(sheet_table(sheet), (size_t)row, column);
}

int sheet_column(const Sheet *sheet)
{
    return sheet->content->count ? sheet->content->columns[sheet->column].index : -1;
}

bool sheet_go_to(Sheet *sheet, size_t row)
{
    for (size_t i = 0, count = sheet->order->len; i < count; i++) {
        if (row_at(sheet, (row + i) % count) == row) {
            sheet->cursor = (row + i) % count;
            return true;
        }
    }
    return false;
}

bool sheet_go_to_column(Sheet *sheet, const char *column)
{
    const int index = table_find(sheet_table(sheet), column);
    for (int i = 0; i < sheet->content->count; i++) {
        if (sheet->content->columns[i].index == index) {
            sheet->column = i;
            return true;
        }
    }
    return false;
}

const uint32_t *sheet_order(const Sheet *sheet, size_t *count)
{
    *count = sheet->order->len;
    return (const void *)sheet->order->data;
}

GArray *sheet_chosen(const Sheet *sheet)
{
    GArray *rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t row = 0; rows->len < sheet->marked; row++)
        if (sheet->marks[row])
            g_array_append_val(rows, row);
    if (!rows->len && sheet->order->len)
        g_array_append_vals(rows, &(uint32_t){row_at(sheet, sheet->cursor)}, 1);
    return rows;
}

size_t sheet_marked(const Sheet *sheet)
{
    return sheet->marked;
}

void sheet_clear_marks(Sheet *sheet)
{
    if (sheet->marked)
        memset(sheet->marks, 0, table_rows(sheet_table(sheet)));
    sheet->marked = 0;
}

char *sheet_status(const Sheet *sheet)
{
    GString *text = g_string_new(NULL);
    const size_t count = sheet->order->len, rows = table_rows(sheet_table(sheet));
    if (sheet->marked)
        g_string_append_printf(text, "%zu marked  ", sheet->marked);
    if (*sheet->filter)
        g_string_append_printf(text, "%zu of %zu  /%s", count, rows, sheet->filter);
    else if ((int)count >= sheet->rect.height && count && !sheet->options.uncounted)
        g_string_append_printf(text, "%zu/%zu", sheet->cursor + 1, count);
    return g_strchomp(g_string_free(text, false));
}

static void move_to(Sheet *sheet, long place, int column)
{
    place = MAX(MIN(place, (long)sheet->order->len - 1), 0);
    const bool moved = (size_t)place != sheet->cursor || column != sheet->column;
    sheet->cursor = (size_t)place;
    sheet->column = column;
    if (moved && sheet->options.moved)
        sheet->options.moved(sheet->view);
}

bool sheet_click(Sheet *sheet, int x, int y)
{
    const Rect rect = sheet->rect;
    const long place = y == rect.y ? (long)sheet->cursor : (long)sheet->top + y - rect.y - 1;
    if (x < rect.x || x >= rect.x + rect.width || y < rect.y || y >= rect.y + rect.height ||
        place >= (long)sheet->order->len)
        return false;
    int column = sheet->column;
    for (int i = 0; i < sheet->content->count && (y == rect.y || sheet->options.cells); i++)
        if (sheet->content->columns[i].x >= 0 && sheet->content->columns[i].x <= x)
            column = i;
    const bool again = y > rect.y && (size_t)place == sheet->cursor && column == sheet->column;
    move_to(sheet, place, column);
    return again;
}

static void move_row(View *view, Key key)
{
    Sheet *sheet = view->sheet;
    move_to(sheet, (long)sheet->cursor + key_rows(key, sheet->rect.height - 1), sheet->column);
}

static void move_column(View *view, Key key)
{
    Sheet *sheet = view->sheet;
    const int step = key == K_LEFT ? -1 : 1;
    for (int i = sheet->column + step; i >= 0 && i < sheet->content->count; i += step) {
        if (sheet->content->columns[i].width || !sheet->content->columns[i].optional) {
            move_to(sheet, (long)sheet->cursor, i);
            return;
        }
    }
}

static void filter_typed(View *view, const char *text)
{
    if (view->sheet)
        sheet_set_filter(view->sheet, text);
}

static void ask_filter(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view, (Question){
                       .prompt = "Filter", .initial = view->sheet->filter, .typing = filter_typed});
}

static void sort(View *view, G_GNUC_UNUSED Key key)
{
    Sheet *sheet = view->sheet;
    const char *name = table_column(sheet_table(sheet), (size_t)sheet_column(sheet)).name;
    const bool again = !g_strcmp0(name, sheet->sort), unsorted = again && sheet->descending;
    if (!again)
        bench_say(view->bench, "Sorted by %s. s reverses; Left and Right pick a column.",
                  sheet->content->columns[sheet->column].heading);
    sheet_sort(sheet, unsorted ? NULL : name, again && !unsorted);
}

static void mark(View *view, Key key)
{
    Sheet *sheet = view->sheet;
    const size_t first = key == ' ' ? sheet->cursor : 0;
    const size_t end = key == ' ' ? first + 1 : sheet->order->len;
    const uint8_t wanted = !sheet->marks[row_at(sheet, sheet->cursor)];
    for (size_t place = first; place < end; place++) {
        uint8_t *flag = &sheet->marks[row_at(sheet, place)];
        sheet->marked = sheet->marked + wanted - *flag;
        *flag = wanted;
    }
    if (key == ' ')
        move_row(view, K_DOWN);
}

static void undo_narrowing(View *view, G_GNUC_UNUSED Key key)
{
    if (view->sheet->marked)
        sheet_clear_marks(view->sheet);
    else
        sheet_set_filter(view->sheet, "");
}

static bool is_narrowed(const View *view)
{
    return view->sheet->marked || *view->sheet->filter;
}

static bool has_rows(const View *view)
{
    return table_rows(sheet_table(view->sheet)) > 0;
}

static bool can_sort(const View *view)
{
    return view->sheet->order->len > 1 && view->sheet->content->count;
}

static bool can_mark(const View *view)
{
    return view->sheet->options.marks && view_has_row(view);
}

const Binding sheet_bindings[] = {
    {"Esc", "clear", "drop the marks, then the filter", undo_narrowing, is_narrowed},
    {"Up Down", NULL, "move; also k and j", move_row, view_has_row},
    {"PgUp PgDn Home End", NULL, "move far; also ^B, ^F, g and G", move_row, view_has_row},
    {"Left Right", NULL, "pick a column; also h and l", move_column, view_has_row},
    {"Space", "mark", "mark or unmark this row", mark, can_mark},
    {"*", NULL, "mark or unmark every row that is listed", mark, can_mark},
    {"/", "filter", "filter by words, or by column=value, column>5, column!=value", ask_filter,
     has_rows},
    {"s", "sort", "sort by the underlined column; again to reverse", sort, can_sort},
    {0},
};
