#include "ui/tui/question.h"

#include "ui/tui/bench_private.h"
#include "ui/tui/complete.h"
#include "ui/tui/draw.h"
#include "ui/tui/line.h"

#include <string.h>

enum { MOST_SUGGESTION_ROWS = 14 };

struct Asking {
    View *view;
    char *prompt, *hint;
    ValueKind kind;
    GStrv choices;
    bool command; /* the : prompt */
    void (*answered)(View *view, const char *answer);
    void (*typing)(View *view, const char *text);
    void (*chosen)(View *view, const char *path);

    /* A confirmation calls `yes`, or else `chosen` with `path`. */
    bool confirming;
    void (*yes)(View *view);
    char *path;

    Completion *completion;
    int candidate; /* the one that Tab has put in the line, or −1 */
};

static void asking_free(Asking *asking)
{
    if (!asking)
        return;
    g_free(asking->prompt);
    g_free(asking->hint);
    g_free(asking->path);
    g_strfreev(asking->choices);
    completion_free(asking->completion);
    g_free(asking);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Asking, asking_free)

void asking_drop(Bench *bench)
{
    g_clear_pointer(&bench->asking, asking_free);
}

void asking_forget(const View *view)
{
    if (view->bench->asking && view->bench->asking->view == view)
        asking_drop(view->bench);
}

static Asking *begin(View *view, Asking asking)
{
    asking_drop(view->bench);
    asking.view = view;
    asking.candidate = -1;
    return view->bench->asking = g_memdup2(&asking, sizeof asking);
}

static void suggest(Asking *asking, bool with_paths)
{
    g_autofree char *typed = g_strndup(line_text(), line_point());
    const Bench *bench = asking->view->bench;
    completion_free(asking->completion);
    asking->completion = asking->command
                             ? complete_command(bench, typed, with_paths)
                             : complete_value(bench, typed, asking->kind,
                                              (const char *const *)asking->choices, with_paths);
    asking->candidate = -1;
}

void view_ask(View *view, Question question)
{
    line_begin(question.initial ? question.initial : "", false);
    suggest(begin(view, (Asking){.prompt = g_strconcat(question.prompt, ": ", NULL),
                                 .hint = g_strdup(question.hint),
                                 .kind = question.kind,
                                 .choices = g_strdupv((char **)question.choices),
                                 .answered = question.answered,
                                 .typing = question.typing}),
            false);
}

static void run_line(View *view, const char *line)
{
    if (!line[strspn(line, " ")])
        return;
    line_remember(line);
    bench_run(view->bench, line);
}

void bench_prompt(Bench *bench, const char *initial)
{
    line_begin(initial, true);
    suggest(begin(bench_top(bench),
                  (Asking){.prompt = g_strdup(":"), .command = true, .answered = run_line}),
            false);
}

void view_confirm(View *view, void (*yes)(View *view), const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin(view,
          (Asking){.hint = g_strdup_vprintf(format, arguments), .confirming = true, .yes = yes});
    va_end(arguments);
}

void view_ask_path(View *view, const char *hint, const char *suggestion,
                   void (*chosen)(View *view, const char *path))
{
    view_ask(view, (Question){"Save as", suggestion, hint, VALUE_OUTPUT, NULL, NULL, NULL});
    view->bench->asking->chosen = chosen;
}

char *view_file_name(const View *view, const char *extension)
{
    enum { LONGEST = 80 };
    g_autofree char *title = g_utf8_make_valid(view->title, -1);
    GString *name = g_string_new(NULL);
    bool gap = false;
    for (const char *at = title; *at && name->len < LONGEST; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const bool kept = g_unichar_isalnum(character);
        if (kept && gap && name->len)
            g_string_append_c(name, '-');
        if (kept)
            g_string_append_unichar(name, g_unichar_tolower(character));
        gap = !kept;
    }
    g_string_append_printf(name, "%s%s", name->len ? "" : "export", extension);
    return g_string_free(name, false);
}

static void choose_path(const Asking *asking, const char *typed)
{
    g_autofree char *path = path_expand(typed);
    Bench *bench = asking->view->bench;
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *workspace = realpath(bench->invocation->workspace, NULL);
    if (!*path || g_str_equal(path, "-"))
        bench_complain(bench, "Nothing was saved: the name of a file is needed");
    else if (target && !g_strcmp0(target, workspace))
        bench_complain(bench, "%s is the workspace itself", typed);
    else if (target)
        begin(asking->view, (Asking){.hint = g_strdup_printf("%s exists. Replace it?", typed),
                                     .confirming = true,
                                     .chosen = asking->chosen,
                                     .path = g_steal_pointer(&path)});
    else
        asking->chosen(asking->view, path);
}

static void step_candidate(Asking *asking, int step)
{
    const GArray *candidates = asking->completion->candidates;
    const int count = (int)candidates->len;
    if (!count)
        return;
    asking->candidate = (MAX(asking->candidate, step < 0 ? 0 : -1) + step + count) % count;
    line_replace(asking->completion->start,
                 g_array_index(candidates, Candidate, asking->candidate).text);
}

/* Tab takes the only candidate, or else what all have in common, or else each in turn. */
static void complete(Asking *asking, int step)
{
    if (asking->candidate < 0)
        suggest(asking, true);
    const Completion *completion = asking->completion;
    const Candidate *candidates = (const void *)completion->candidates->data;
    const guint count = completion->candidates->len;
    if (!count)
        return;
    size_t common = strlen(candidates[0].text);
    for (guint i = 1; i < count; i++)
        while (common && (strncmp(candidates[0].text, candidates[i].text, common) != 0 ||
                          (candidates[0].text[common] & 0xc0) == 0x80))
            common--;
    if (count > 1 && (asking->candidate >= 0 || completion->start + common <= line_point())) {
        step_candidate(asking, step);
        return;
    }
    const bool ends_word = count == 1 && candidates[0].whole;
    g_autofree char *text = g_strdup_printf("%.*s%s", (int)common, candidates[0].text,
                                            ends_word && asking->command ? " " : "");
    line_replace(completion->start, text);
    suggest(asking, !ends_word);
}

static void conclude(Bench *bench, Key key)
{
    g_autoptr(Asking) asking = g_steal_pointer(&bench->asking);
    if (asking->confirming) {
        if (key == 'y' || key == 'Y') {
            if (asking->yes)
                asking->yes(asking->view);
            else
                asking->chosen(asking->view, asking->path);
        }
        return;
    }
    g_autofree char *answer = g_strdup(line_text());
    if (key != K_ENTER) {
        if (asking->typing)
            asking->typing(asking->view, "");
    } else if (asking->chosen) {
        choose_path(asking, answer);
    } else if (asking->answered) {
        asking->answered(asking->view, answer);
    }
}

void asking_key(Bench *bench, Key key)
{
    Asking *asking = bench->asking;
    const bool backs_out = asking->command && key == K_BACKSPACE && !*line_text() && !line_search();
    if (asking->confirming || backs_out || keys_include("Enter Esc ^C", key)) {
        conclude(bench, key);
        return;
    }
    if (key == K_TAB || key == K_BACK_TAB) {
        if (line_search())
            line_key(K_END);
        complete(asking, key == K_TAB ? 1 : -1);
    } else if (!asking->command && (key == K_UP || key == K_DOWN)) {
        step_candidate(asking, key == K_DOWN ? 1 : -1);
    } else {
        line_key(key);
        suggest(asking, false);
    }
    if (asking->typing)
        asking->typing(asking->view, line_text());
}

/* In one column with their notes if they fit so, else in a grid. Returns the rows used. */
static int draw_candidates(const Asking *asking, Cells *cells, Rect area)
{
    const GArray *all = asking->completion->candidates;
    const Candidate *candidates = (const void *)all->data;
    const int count = (int)all->len, most_rows = MIN(MOST_SUGGESTION_ROWS, area.height);
    if (!count || most_rows <= 0 || area.width < 4)
        return 0;
    int width = 0;
    for (int i = 0; i < MIN(count, 200); i++)
        width = MAX(width, cells_text_width(cells, candidates[i].shown) + 2);
    width = MIN(width, area.width - 2);
    const bool noted = count <= most_rows && candidates[count / 2].note;
    const int columns = noted ? 1 : MAX((area.width - 2) / MAX(width, 1), 1);
    const int rows = MIN((count + columns - 1) / columns, most_rows);
    const int first = MAX(asking->candidate, 0) / (rows * columns) * rows * columns;
    const Rect box = rect_take_bottom(&area, rows);
    cells_fill(cells, box, STYLE(0), ' ');
    for (int i = first; i < MIN(count, first + rows * columns); i++) {
        const int x = box.x + 1 + (i - first) / rows * width, y = box.y + (i - first) % rows;
        cells_text(cells, x, y, width - 1, STYLE(i == asking->candidate ? STYLE_REVERSE : 0),
                   candidates[i].shown);
        if (noted)
            cells_text(cells, x + width, y, box.width - width - 2, STYLE_FAINT, candidates[i].note);
    }
    return rows;
}

static void draw_panel(const Asking *asking, Cells *cells, Rect area)
{
    const Completion *completion = asking->completion;
    const char *hint = completion && completion->hint ? completion->hint : asking->hint;
    g_autoptr(GPtrArray) lines = draw_wrap(cells, hint ? hint : "", area.width - 2);
    Rect room = area;
    rect_take_top(&room, (int)lines->len + 3);
    const int listed = completion && !line_search() ? draw_candidates(asking, cells, room) : 0;
    if (!listed && !lines->len)
        return;
    rect_take_bottom(&area, listed);
    Rect box = rect_take_bottom(&area, (int)lines->len + 1);
    cells_fill(cells, box, STYLE(0), ' ');
    box = rect_inset(draw_pane(cells, box, false, "%s", listed ? "Tab completes" : ""), 1);
    if (hint)
        draw_paragraph(cells, &box, STYLE(asking->confirming ? STYLE_BOLD : 0), hint);
}

int asking_draw(Bench *bench, Cells *cells, Rect area)
{
    const Asking *asking = bench->asking;
    Rect line = rect_inset(rect_take_bottom(&area, 1), 1);
    draw_panel(asking, cells, area);
    if (asking->confirming) {
        draw_text(cells, &line, STYLE_KEY, "y");
        draw_text(cells, &line, STYLE(0), " yes   ");
        draw_text(cells, &line, STYLE_KEY, "n");
        draw_text(cells, &line, STYLE(0), " no");
        return -1;
    }
    draw_text(cells, &line, STYLE_KEY, "%s", line_search() ? line_search() : asking->prompt);

    /* The line scrolls to keep the cursor in sight. */
    g_autofree char *before = g_strndup(line_text(), line_point());
    const char *start = before + MAX((ssize_t)line_point() - 4 * line.width, 0);
    while (*start && ((*start & 0xc0) == 0x80 || cells_text_width(cells, start) > line.width - 3))
        start++;
    draw_text(cells, &line, STYLE(0), "%s%s", start > before ? "…" : "", start);
    const int cursor = line.x;
    draw_text(cells, &line, STYLE(0), "%s", line_text() + line_point());
    return cursor;
}
