#include "ui/tui/line.h"

#include "src/base/path.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { MOST_HISTORY = 1000, LONGEST_LINE = 16384 };

static struct {
    FILE *nowhere;
    char *history_path;
    int added;
    bool with_history;
} editor;

static void do_nothing(void)
{
}

static int nothing_typed(void)
{
    return 0;
}

static void drop_line(char *line)
{
    free(line);
}

void line_open(void)
{
    rl_instream = rl_outstream = editor.nowhere = fopen("/dev/null", "r+e");
    rl_readline_name = "atomscope";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_redisplay_function = do_nothing;
    rl_input_available_hook = nothing_typed;
    rl_callback_handler_install("", drop_line);
    rl_variable_bind("editing-mode", "emacs");
    rl_variable_bind("bell-style", "none");

    editor.history_path = path_of_state("history");
    read_history(editor.history_path);
}

/* Appending keeps the lines of other workbenches. A home that cannot be written has no history. */
void line_close(void)
{
    rl_callback_handler_remove();
    if (editor.added) {
        g_autofree char *folder = g_path_get_dirname(editor.history_path);
        g_mkdir_with_parents(folder, 0700);
        if (append_history(editor.added, editor.history_path))
            write_history(editor.history_path);
        history_truncate_file(editor.history_path, MOST_HISTORY);
    }
    g_clear_pointer(&editor.history_path, g_free);
    rl_instream = rl_outstream = NULL;
    g_clear_pointer(&editor.nowhere, fclose);
}

static void feed(int byte)
{
    rl_stuff_char(byte);
    rl_callback_read_char();
}

/* Lines of the history that were edited go back to what they were. */
void line_begin(const char *initial, bool with_history)
{
    if (line_search())
        feed(K_CONTROL('G'));
    rl_revert_line(1, 0);
    rl_free_undo_list();
    if (current_history())
        current_history()->data = NULL;
    rl_end_of_history(1, 0);
    using_history();
    rl_replace_line(initial, true);
    rl_point = rl_end;
    editor.with_history = with_history;
}

static Key as_control(Key key)
{
    static const Key CONTROLS[][2] = {
        {K_LEFT, 'B'}, {K_RIGHT, 'F'},  {K_UP, 'P'},        {K_DOWN, 'N'},
        {K_HOME, 'A'}, {K_DELETE, 'D'}, {K_BACKSPACE, 'H'}, {K_END, 'E'},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CONTROLS); i++)
        if (CONTROLS[i][0] == key)
            return K_CONTROL(CONTROLS[i][1]);
    return key;
}

void line_key(Key key)
{
    key = as_control(key);
    if (key < ' ') {
        /* On an empty line ^D would be the end of the input. */
        const bool edits = keys_include("^A ^B ^E ^F ^H ^K ^T ^U ^W ^Y ^_", key) ||
                           (key == K_CONTROL('D') && rl_point < rl_end);
        if (edits || (editor.with_history && keys_include("^P ^N ^R ^G", key)))
            feed(key);
    } else if (key < K_UP && rl_end < LONGEST_LINE) {
        char bytes[8] = {0};
        g_unichar_to_utf8((gunichar)key, bytes);
        if (!line_search())
            rl_insert_text(bytes);
        else if (key < K_BACKSPACE)
            feed(key);
    }
}

void line_remember(const char *text)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last && g_str_equal(last->line, text))
        return;
    add_history(text);
    editor.added++;
}

const char *line_text(void)
{
    return rl_line_buffer;
}

size_t line_point(void)
{
    return (size_t)rl_point;
}

const char *line_search(void)
{
    return RL_ISSTATE(RL_STATE_ISEARCH) ? rl_display_prompt : NULL;
}

void line_replace(size_t start, const char *text)
{
    rl_delete_text((int)start, rl_point);
    rl_point = (int)start;
    rl_insert_text(text);
}
