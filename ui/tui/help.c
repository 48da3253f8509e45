/* Views of plain text: a command's printed text, and the help. */
#include "ui/tui/help.h"

#include "ui/report/text.h"
#include "ui/tui/bench_private.h"
#include "ui/tui/draw.h"

#include <string.h>

enum { KEY_COLUMN = 20, WIDEST = 110 };

char *help_keys(const char *keys, bool ascii, bool brief)
{
    static const char *const ARROWS[][2] = {
        {"Up", "↑"}, {"Down", "↓"}, {"Left", "←"}, {"Right", "→"}};
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    GString *text = g_string_new(NULL);
    for (int i = 0; names[i] && !(brief && i == 2); i++) {
        const char *name = names[i];
        for (size_t arrow = 0; !ascii && arrow < G_N_ELEMENTS(ARROWS); arrow++)
            if (g_str_equal(name, ARROWS[arrow][0]))
                name = ARROWS[arrow][1];
        g_string_append_printf(text, "%s%s", i ? " " : "", name);
    }
    return g_string_free(text, false);
}

bool help_in_force(const View *view, const Binding *binding)
{
    const Binding *tables[BINDING_TABLES];
    bench_bindings(view, tables);
    for (int i = 0; i < BINDING_TABLES; i++) {
        const Binding *found = binding_find(tables[i], view, keys_first(binding->keys));
        if (found)
            return found == binding;
    }
    return false;
}

/* In the help, a line that starts with a tab is a heading, and a later tab follows a key. */
typedef struct {
    View view;
    char *text;
    bool help;
    GPtrArray *lines; /* wrapped to `width` */
    int width, page;
    long top;
} TextView;

static void wrap_help(TextView *self, const Cells *cells)
{
    self->lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) entries = g_strsplit(self->text, "\n", -1);
    for (char **entry = entries; *entry && entry[1]; entry++) {
        const char *tab = strchr(*entry, '\t');
        if (!**entry || tab == *entry) {
            g_ptr_array_add(self->lines, g_strdup(*entry));
            continue;
        }
        g_autoptr(GPtrArray) lines = draw_wrap(cells, tab ? tab + 1 : *entry,
                                               MIN(self->width, WIDEST) - (tab ? KEY_COLUMN : 0));
        for (guint i = 0; i < lines->len; i++)
            g_ptr_array_add(self->lines,
                            g_strdup_printf("%.*s%s%s", tab && !i ? (int)(tab - *entry) : 0, *entry,
                                            tab ? " \t" : "", (char *)lines->pdata[i]));
    }
}

static void draw(View *view, Cells *cells, Rect area)
{
    TextView *self = (TextView *)view;
    area = rect_inset(area, 1);
    if (self->width != area.width) {
        self->width = area.width;
        g_clear_pointer(&self->lines, g_ptr_array_unref);
        if (self->help)
            wrap_help(self, cells);
        else
            self->lines = draw_wrap(cells, self->text, area.width);
    }
    self->page = area.height;
    self->top = MAX(MIN(self->top, (long)self->lines->len - area.height), 0);
    for (long i = self->top; i < (long)self->lines->len && area.height > 0; i++) {
        const char *text = self->lines->pdata[i], *tab = strchr(text, '\t');
        Rect line = rect_take_top(&area, 1);
        if (tab == text) {
            draw_pane(cells, (Rect){0, line.y, cells->width, 1}, false, "%s", text + 1);
            continue;
        }
        Rect key = rect_take_left(&line, tab ? KEY_COLUMN : 0);
        draw_text(cells, &key, STYLE_KEY, "%.*s", tab ? (int)(tab - text) : 0, text);
        draw_text(cells, &line, STYLE(0), "%s", tab ? tab + 1 : text);
    }
}

static bool overflows(const View *view)
{
    const TextView *self = (const TextView *)view;
    return self->lines && (int)self->lines->len > self->page;
}

static char *status(const View *view)
{
    const TextView *self = (const TextView *)view;
    return overflows(view) ? g_strdup_printf("lines %ld-%ld of %u", self->top + 1,
                                             self->top + self->page, self->lines->len)
                           : NULL;
}

static void scroll(View *view, Key key)
{
    TextView *self = (TextView *)view;
    const long top = self->top + key_rows(key == ' ' ? K_PAGE_DOWN : key, self->page);
    self->top = CLAMP(top, 0, (long)self->lines->len - self->page);
}

static void clear(View *view)
{
    TextView *self = (TextView *)view;
    g_free(self->text);
    g_clear_pointer(&self->lines, g_ptr_array_unref);
}

static const Binding BINDINGS[] = {
    {"Up Down", "scroll", "scroll", scroll, overflows},
    {"Space PgUp PgDn Home End", NULL, "scroll far", scroll, overflows},
    {0},
};

static const ViewOps OPS = {.bindings = BINDINGS, .draw = draw, .status = status, .clear = clear};

View *text_view_new(Bench *bench, const char *title, const char *text)
{
    TextView *self = view_new(bench, &OPS, sizeof *self, "%s", title);
    self->text = g_strdup(text);
    self->view.ready = true;
    return &self->view;
}

bool view_is_help(const View *view)
{
    return view->ops == &OPS && ((const TextView *)view)->help;
}

static void append_binding(GString *text, const Binding *binding)
{
    g_autoptr(GString) names = g_string_new(binding->keys);
    for (const Binding *more = binding + 1; more->keys && !more->help; more++)
        if (!keys_include(names->str, keys_first(more->keys)))
            g_string_append_printf(names, " %s", more->keys);
    g_autofree char *keys = help_keys(names->str, !text_is_utf8(), false);
    g_string_append_printf(text, "%s\t%s\n", keys, binding->help);
}

View *help_view_new(View *subject)
{
    static const char *const HEADINGS[BINDING_TABLES] = {"Here", "In lists", "Everywhere"};
    g_autoptr(GString) text = g_string_new(NULL);
    if (subject->ops->about)
        g_string_append_printf(text, "%s\n", subject->ops->about);
    const Binding *tables[BINDING_TABLES];
    bench_bindings(subject, tables);
    for (int i = 0; i < BINDING_TABLES; i++) {
        if (tables[i])
            g_string_append_printf(text, "\t%s\n", HEADINGS[i]);
        for (const Binding *binding = tables[i]; binding && binding->keys; binding++)
            if (binding->help && (i == 0 || help_in_force(subject, binding) ||
                                  keys_first(binding->keys) == K_ESCAPE))
                append_binding(text, binding);
    }
    g_string_append(text, "\tCommands, after : or in the shell; add --help for their options\n");
    const Command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        g_string_append_printf(text, "%s\t%s\n", command->name, command->summary);
    View *view = text_view_new(subject->bench, "Help", text->str);
    ((TextView *)view)->help = true;
    return view;
}
