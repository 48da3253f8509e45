/* A form for any command, made from its row of the command table. */
#include "ui/tui/bench_private.h"

#include "ui/tui/complete.h"
#include "ui/tui/draw.h"
#include "ui/tui/question.h"
#include "ui/tui/views.h"

#include <string.h>

typedef struct {
    Option option;            /* an operand borrows its name and kind */
    const Argument *argument; /* NULL for an option */
    char *value;              /* NULL until it is given; "" for a flag that is set */
} Field;

/* Place 0 is the button that runs the command, and the fields follow. */
typedef struct {
    View view;
    const Command *command;
    GArray *fields;
    int place, top, page;
    char *error;
} Form;

static Field *field_at(const Form *form, int place)
{
    return place > 0 ? &g_array_index(form->fields, Field, place - 1) : NULL;
}

static int places(const Form *form)
{
    return (int)form->fields->len + 1;
}

static bool is_missing(const Form *form, int place)
{
    const Field *field = field_at(form, place);
    return field->argument && !field->argument->optional && !field->value &&
           (place == 1 || field_at(form, place - 1)->argument != field->argument);
}

static int first_missing(const Form *form)
{
    for (int place = 1; place < places(form); place++)
        if (is_missing(form, place))
            return place;
    return 0;
}

static char *line_of(const Form *form)
{
    g_autoptr(GString) operands = g_string_new(NULL);
    g_autoptr(GString) options = g_string_new(NULL);
    bool dashed = false;
    for (int place = 1; place < places(form); place++) {
        const Field *field = field_at(form, place);
        if (!field->value)
            continue;
        dashed |= field->argument && *field->value == '-';
        if (!field->argument)
            g_string_append_printf(options, " --%s", field->option.name);
        if (field->option.kind != VALUE_NONE)
            line_append_word(field->argument ? operands : options, field->value);
    }
    return dashed ? g_strconcat(form->command->name, options->str, " --", operands->str, NULL)
                  : g_strconcat(form->command->name, operands->str, options->str, NULL);
}

static void set_error(Form *form, const char *error)
{
    g_free(form->error);
    form->error = g_strdup(error);
}

static void check(Form *form)
{
    g_autofree char *line = line_of(form);
    g_autoptr(GError) error = NULL;
    if (!first_missing(form))
        invocation_free(invocation_parse_line(line, form->view.bench->invocation, &error));
    set_error(form, error ? error->message : NULL);
}

/* A repeating operand always has one more field, which is empty. */
static void set_value(Form *form, int place, const char *value)
{
    Field *field = field_at(form, place);
    g_free(field->value);
    field->value = g_strdup(value);
    const bool last = place + 1 == places(form) || field[1].argument != field->argument;
    if (value && field->argument && field->argument->repeats && last)
        g_array_insert_vals(form->fields, (guint)place,
                            &(Field){field->option, field->argument, NULL}, 1);
}

/* The caller frees them. */
static GStrv choices_of(const Form *form, const Field *field)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) listed = g_strsplit(field->option.choices ? field->option.choices : "", ",", -1);
    g_strv_builder_addv(builder, (const char **)listed);
    g_strv_builder_addv(builder, (const char **)bench_names(form->view.bench, field->option.kind));
    return g_strv_builder_end(builder);
}

static void draw_field(const Form *form, int place, Cells *cells, Rect line, int name_width)
{
    const Field *field = field_at(form, place);
    const bool current = place == form->place;
    const Rect whole = line;
    draw_text(cells, &line, STYLE_KEY, current ? "▸" : " ");
    rect_take_left(&line, 1);
    if (!field) {
        draw_text(cells, &line, current ? STYLE_CHOSEN : STYLE_KEY, "[ Run ]");
        return;
    }
    Rect name = rect_take_left(&line, name_width);
    draw_text(cells, &name, STYLE(field->argument ? STYLE_BOLD : 0), "%s", field->option.name);
    const int usual = line.width >= 56 ? CLAMP(line.width / 3, 20, 44) : line.width;
    Rect value = rect_take_left(
        &line, MAX(usual, field->value ? cells_text_width(cells, field->value) + 1 : 0));
    rect_take_right(&value, 1);
    const char *fallback = field->option.fallback;
    if (field->option.kind == VALUE_NONE)
        draw_text(cells, &value, field->value ? STYLE_KEY : STYLE_FAINT,
                  field->value ? "[x]" : "[ ]");
    else if (field->value)
        draw_tail(cells, &value, current ? STYLE(STYLE_BOLD) : STYLE_KEY, field->value);
    else if (is_missing(form, place))
        draw_text(cells, &value, current ? STYLE(0) : STYLE_WARNING, "(needed)");
    else
        draw_text(cells, &value, current ? STYLE(0) : STYLE_FAINT, "%s",
                  fallback          ? fallback
                  : field->argument ? "(optional)"
                                    : "-");
    if (current)
        cells_add_flags(cells, (Rect){whole.x + 1, whole.y, line.x - whole.x - 1, 1},
                        STYLE_REVERSE);
    rect_take_left(&line, 1);
    if (field->option.help)
        draw_text(cells, &line, STYLE_FAINT, "%s", field->option.help);
}

static char *help_of(const Form *form, const Field *field)
{
    if (!field)
        return g_strdup_printf("Enter runs it: %s.", form->command->summary);
    GString *help = g_string_new(field->option.help);
    if (!field->option.help)
        g_string_printf(help, "%s: %s", form->command->name, form->command->summary);
    const char *value = field->value ? field->value : field->option.fallback;
    if (field->option.kind == VALUE_FEATURES && value && feature_summary(value))
        g_string_append_printf(help, ". %s: %s", value, feature_summary(value));
    g_auto(GStrv) choices = choices_of(form, field);
    for (int i = 0; choices[i] && i < 30; i++)
        g_string_append_printf(help, "%s%s", i ? ", " : "\nChoices: ", choices[i]);
    if (!*choices && field->option.kind == VALUE_DATASET)
        g_string_append(help, "\nThere is no dataset yet: add one with a, in 1 Datasets.");
    return g_string_free(help, false);
}

static int wrapped_height(const Cells *cells, const char *text, int width)
{
    g_autoptr(GPtrArray) lines = draw_wrap(cells, text, width);
    return (int)lines->len;
}

static void draw(View *view, Cells *cells, Rect area)
{
    Form *form = (Form *)view;
    const bool roomy = area.height >= 18;
    g_autofree char *bare = line_of(form);
    g_autofree char *line = g_strconcat("$ atomscope ", bare, NULL);
    const int line_height = MIN(wrapped_height(cells, line, area.width - 2), roomy ? 4 : 2);
    area.height = MIN(area.height, places(form) + line_height + 7);
    Rect foot = rect_take_bottom(&area, line_height + roomy);
    foot = rect_inset(roomy ? draw_pane(cells, foot, false, "The same in the shell") : foot, 1);
    draw_paragraph(cells, &foot, STYLE_ACCENT, line);

    const Field *field = field_at(form, form->place);
    g_autofree char *help = help_of(form, field);
    const int error_height = form->error ? wrapped_height(cells, form->error, area.width - 2) : 0;
    Rect pane = rect_take_bottom(&area, 1 + CLAMP(error_height, roomy ? 3 : 2, 5));
    pane = rect_inset(
        draw_pane(cells, pane, false, "%s%s%s%s", field && !field->argument ? "--" : "",
                  field ? field->option.name : "Run", field && field->option.value ? " " : "",
                  field && field->option.value ? field->option.value : ""),
        1);
    if (form->error)
        draw_paragraph(cells, &pane, STYLE_BAD, form->error);
    draw_paragraph(cells, &pane, STYLE(0), help);

    int name_width = 0;
    for (int place = 1; place < places(form); place++)
        name_width =
            MAX(name_width, cells_text_width(cells, field_at(form, place)->option.name) + 2);
    form->page = area.height;
    form->top = MAX(MIN(form->top, MIN(form->place, places(form) - area.height)),
                    MAX(form->place + 1 - area.height, 0));
    for (int place = form->top; place < places(form) && area.height > 0; place++)
        draw_field(form, place, cells, rect_take_top(&area, 1), name_width);
}

static char *status(const View *view)
{
    const Form *form = (const Form *)view;
    const int below = places(form) - form->top - form->page;
    return below > 0 ? g_strdup_printf("%d more below", below) : NULL;
}

static void move(View *view, Key key)
{
    Form *form = (Form *)view;
    const long rows = key == K_TAB ? 1 : key == K_BACK_TAB ? -1 : key_rows(key, form->page);
    form->place = (int)CLAMP(form->place + rows, 0, places(form) - 1);
}

static void run(View *view, G_GNUC_UNUSED Key key)
{
    Form *form = (Form *)view;
    check(form);
    if (first_missing(form)) {
        form->place = first_missing(form);
        form->error = g_strdup_printf("%s is needed. Enter fills it in.",
                                      field_at(form, form->place)->option.name);
    } else if (!form->error) {
        g_autofree char *line = line_of(form);
        bench_run(view->bench, line);
    }
}

static void answered(View *view, const char *answer)
{
    Form *form = (Form *)view;
    g_autofree char *value = g_strstrip(path_expand(answer));
    set_value(form, form->place, *value ? value : NULL);
    check(form);
}

static void edit(View *view, G_GNUC_UNUSED Key key)
{
    Form *form = (Form *)view;
    const Field *field = field_at(form, form->place);
    if (field->option.kind == VALUE_NONE) {
        set_value(form, form->place, field->value ? NULL : "");
        check(form);
        return;
    }
    g_auto(GStrv) choices =
        field->option.choices ? g_strsplit(field->option.choices, ",", -1) : NULL;
    view_ask(view, (Question){field->option.name, field->value, field->option.help,
                              field->option.kind, (const char *const *)choices, answered, NULL});
}

/* The choices go round, by way of no value. */
static void choose(View *view, Key key)
{
    Form *form = (Form *)view;
    const Field *field = field_at(form, form->place);
    g_auto(GStrv) choices = choices_of(form, field);
    const int count = (int)g_strv_length(choices);
    int at = 0;
    while (at < count && g_strcmp0(choices[at], field->value) != 0)
        at++;
    set_value(form, form->place, choices[(at + (key == K_RIGHT ? 1 : count)) % (count + 1)]);
    check(form);
}

static void reset(View *view, G_GNUC_UNUSED Key key)
{
    answered(view, "");
}

static void to_prompt(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *line = line_of((Form *)view);
    bench_prompt(view->bench, line);
}

static bool on_field(const View *view)
{
    return ((const Form *)view)->place > 0;
}

static bool on_button(const View *view)
{
    return !on_field(view);
}

static bool has_value(const View *view)
{
    const Form *form = (const Form *)view;
    return on_field(view) && field_at(form, form->place)->value;
}

static bool has_choices(const View *view)
{
    const Form *form = (const Form *)view;
    const Field *field = field_at(form, form->place);
    return field && (field->option.choices || *bench_names(view->bench, field->option.kind));
}

static void clear_field(void *field)
{
    g_free(((Field *)field)->value);
}

static void clear(View *view)
{
    g_array_unref(((Form *)view)->fields);
    g_free(((Form *)view)->error);
}

static const Binding BINDINGS[] = {
    {"Enter", "run", "on the button: run the command", run, on_button},
    {"Enter", "edit", "on a field: type its value, with Tab to complete it", edit, on_field},
    {"Space", NULL, NULL, edit, on_field},
    {"r", "run", "run the command, from any field", run, on_field},
    {"r", NULL, NULL, run, NULL},
    {"Left Right", "choose", "step through the field's choices", choose, has_choices},
    {"Up Down", "fields", "move between the fields", move, NULL},
    {"Tab BackTab", NULL, NULL, move, NULL},
    {"PgUp PgDn Home End", NULL, "move far", move, NULL},
    {"Del Backspace", NULL, "back to the default", reset, has_value},
    {":", "edit line", "edit the whole line at the prompt", to_prompt, NULL},
    {0},
};

static const ViewOps OPS = {
    .about = "Grey values are the defaults, and stay out of the line. Where the help shows a list, "
             "commas separate its values, and each makes a row of the result.",
    .bindings = BINDINGS,
    .draw = draw,
    .status = status,
    .clear = clear,
};

static Form *form_new(Bench *bench, const Command *command)
{
    Form *form = view_new(bench, &OPS, sizeof *form, "%s", command->name);
    form->command = command;
    form->fields = g_array_new(false, false, sizeof(Field));
    g_array_set_clear_func(form->fields, clear_field);
    for (int i = 0; i < MOST_ARGUMENTS && command->arguments[i].kind != VALUE_NONE; i++) {
        const Argument *argument = &command->arguments[i];
        const Field field = {{.name = argument->name, .kind = argument->kind}, argument, NULL};
        g_array_append_val(form->fields, field);
    }
    /* The rest mean nothing inside the workbench. */
    static const char *const SKIPPED[] = {"workspace", "threads", "format", "quiet",
                                          "help",      "version", NULL};
    g_autoptr(GArray) options = command_all_options(command);
    for (guint i = 0; i < options->len; i++) {
        const Field field = {g_array_index(options, Option, i), NULL, NULL};
        if (!g_strv_contains(SKIPPED, field.option.name))
            g_array_append_val(form->fields, field);
    }
    form->view.ready = true;
    return form;
}

View *form_view_on(Bench *bench, const Command *command, const char *dataset)
{
    Form *form = form_new(bench, command);
    dataset = dataset ? dataset : *bench_names(bench, VALUE_DATASET);
    for (int place = 1; dataset && place < places(form); place++) {
        const Field *field = field_at(form, place);
        if (field->argument &&
            (field->option.kind == VALUE_DATASET || field->option.kind == VALUE_DATA))
            set_value(form, place, g_steal_pointer(&dataset));
    }
    form->place = first_missing(form);
    return &form->view;
}

/* The place of the option, or of the first operand that is still empty; 0 if there is none. */
static int place_for(const Form *form, const Option *option)
{
    for (int place = 1; place < places(form); place++) {
        const Field *field = field_at(form, place);
        if (option ? !field->argument && g_str_equal(field->option.name, option->name)
                   : field->argument && !field->value)
            return place;
    }
    return 0;
}

View *form_view_new(Bench *bench, const char *line)
{
    g_auto(GStrv) words = NULL;
    size_t used = 0;
    const Command *command =
        g_shell_parse_argv(line, NULL, &words, NULL) ? command_of_words(words, &used) : NULL;
    if (!command) {
        bench_complain(bench, "There is no form for this line: %s", line);
        return NULL;
    }
    Form *form = form_new(bench, command);
    g_autoptr(GArray) options = command_all_options(command);
    bool operands_only = false;
    for (char **word = words + used; *word; word++) {
        if (!operands_only && g_str_equal(*word, "--")) {
            operands_only = true;
            continue;
        }
        const Option *option = operands_only ? NULL : option_of_word(options, *word);
        const char *value = option ? "" : *word, *equals = strchr(*word, '=');
        if (option && option->kind != VALUE_NONE)
            value = equals ? equals + 1 : word[1] ? *++word : NULL;
        if (place_for(form, option))
            set_value(form, place_for(form, option), value);
    }
    form->place = first_missing(form);
    return &form->view;
}

bool view_is_form(const View *view)
{
    return view->ops == &OPS;
}

/* The cursor goes to the field that the error names, or whose value it quotes. */
void form_refuse(View *view, const char *error)
{
    Form *form = (Form *)view;
    set_error(form, error);
    const char *earliest = NULL;
    for (int place = 1; place < places(form); place++) {
        const Field *field = field_at(form, place);
        g_autofree char *option = g_strdup_printf("--%s", field->option.name);
        g_autofree char *value = g_strdup_printf("'%s'", field->value ? field->value : "");
        const char *found = strstr(error, option);
        if (!found || g_ascii_isalpha(found[strlen(option)]) || found[strlen(option)] == '-')
            found = strstr(error, value);
        if (found && (!earliest || found < earliest)) {
            earliest = found;
            form->place = place;
        }
    }
}
