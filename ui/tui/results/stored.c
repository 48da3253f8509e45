/* What the views of results have in common. */
#include "ui/tui/results/results.h"

#include "db/results.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"

#include <inttypes.h>

Stored *stored_new(int64_t id, Result *result)
{
    return g_rc_box_dup(sizeof(Stored), &((Stored){id, result}));
}

Stored *stored_ref(Stored *stored)
{
    return g_rc_box_acquire(stored);
}

static void stored_clear(void *stored)
{
    result_free(((Stored *)stored)->result);
}

void stored_unref(Stored *stored)
{
    if (stored)
        g_rc_box_release_full(stored, stored_clear);
}

Result *result_with_decisions(Load *load, int64_t id, size_t row, GError **error)
{
    Workspace *workspace = load_workspace(load, error);
    g_autoptr(Result) result = workspace ? result_load(workspace, id, error) : NULL;
    if (result && row >= result->rows->len)
        fail(error, "result %" PRId64 " has been replaced", id);
    else if (result && result_load_decisions(workspace, id, result, row, error))
        return g_steal_pointer(&result);
    return NULL;
}

char *result_cell_name(const Result *result, size_t row)
{
    const char *snr = result_row(result, row)->snr;
    g_autofree char *name = result_row_name(result, row);
    if (g_str_equal(snr, "clean"))
        return g_steal_pointer(&name);
    return g_str_equal(snr, "noise") ? g_strconcat(name, " on noise alone", NULL)
                                     : g_strconcat(name, " at ", snr, " dB", NULL);
}

const char *unit_name(Unit unit)
{
    return unit == UNIT_FRAME ? "frame" : "clip";
}

Table *class_scores_table(const Result *result, const Scores *scores, Unit unit, bool matrix)
{
    const int count = scores->classes;
    Table *table = table_new("class,recall:1,precision:1,f1:1");
    table_add_column(table, 0, "%ss", unit_name(unit));
    for (int said = 0; matrix && said < count; said++)
        table_add_column(table, 1, "said_%s", (char *)result->classes->pdata[said]);
    for (int truth = 0; truth < count; truth++) {
        double total = 0;
        for (int said = 0; said < count; said++)
            total += scores->counts[truth * count + said];
        table_put_text(table, result->classes->pdata[truth]);
        table_put_number(table, scores->shares[truth * count + truth]);
        table_put_number(table, scores->precision[truth]);
        table_put_number(table, scores->f1[truth]);
        table_put_number(table, total);
        for (int said = 0; matrix && said < count; said++)
            table_put_number(table, scores->shares[truth * count + said]);
    }
    return with_leak_mark(table, result);
}

Table *with_leak_mark(Table *table, const Result *result)
{
    if (!result->uses_test_labels)
        return table;
    Table *marked = table_new_like(table);
    table_add_columns(marked, "uses_test_labels");
    for (size_t row = 0; row < table_rows(table); row++) {
        table_put_row(marked, table, row);
        table_put_text(marked, "yes");
    }
    table_free(table);
    return marked;
}

void draw_leak_mark(const Result *result, Cells *cells, Rect *area)
{
    Rect line = rect_inset(rect_take_top(area, result->uses_test_labels), 1);
    draw_text(cells, &line, STYLE_BAD, "! Uses the test labels: these are not fair scores");
}

void result_ask_text(View *view, bool note, const char *present,
                     void (*answered)(View *, const char *))
{
    view_ask(view,
             (Question){.prompt = note ? "Note" : "Name",
                        .initial = present,
                        .hint = note ? NULL : "Commands take the name in place of the number.",
                        .answered = answered});
}

void result_store_text(Bench *bench, int64_t id, bool note, const char *text)
{
    g_autofree char *number = g_strdup_printf("%" PRId64, id);
    bench_run_quietly(
        bench, (const char *[]){"results", note ? "note" : "name", "--", number, text, NULL});
}

void result_rerun(Bench *bench, int64_t id)
{
    g_autofree char *number = g_strdup_printf("%" PRId64, id);
    bench_run_words(bench, (const char *[]){"rerun", number, NULL});
}
