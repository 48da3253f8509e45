#include "ui/tui/display.h"

#include "ui/jobs/fatal.h"
#include "ui/report/text.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGINT,   SIGTERM, SIGHUP,  SIGQUIT, SIGTSTP,
                              SIGWINCH, SIGSEGV, SIGABRT, SIGBUS,  SIGTRAP};
enum { ESCAPE_DELAY_MS = 15 };

struct Display {
    SCREEN *curses;
    Cells *shown;
    int wake, errors; /* an eventfd, and the real standard error */
    int colours;
    bool ascii, cursor;
    bool lockstep, final, keys_left;
    char partial[4]; /* the start of a UTF-8 character */
    int partial_length;
    struct termios modes;
    char farewell[128]; /* what endwin would send */
    struct sigaction former[G_N_ELEMENTS(SIGNALS)];
};

static Display *_Atomic open_display; /* for the signals' handler */
static atomic_uint signals_caught;

static void restore_process(Display *display)
{
    fatal_set_leave(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        sigaction(SIGNALS[i], &display->former[i], NULL);
    dup2(display->errors, STDERR_FILENO);
    close(display->errors);
}

static void send_raw(int terminal, const char *bytes)
{
    G_GNUC_UNUSED const ssize_t sent = write(terminal, bytes, strlen(bytes));
}

/* Gives the terminal back without curses, for a process that is about to die. Standard output is
 * first silenced as standard error is, since another thread may be drawing. */
static void abandon(void)
{
    Display *display = open_display;
    const int terminal = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    tcsetattr(STDIN_FILENO, TCSANOW, &display->modes);
    send_raw(terminal, display->farewell);
    restore_process(display);
}

/* A crash gives the terminal back too, and then goes to whoever had its signal before. */
static void on_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    Display *display = open_display;
    const int saved = errno;
    if (number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGTRAP) {
        abandon();
        if (info->si_code <= 0 || number == SIGTRAP) /* a fault comes again by itself */
            raise(number);
        return;
    }
    atomic_fetch_or(&signals_caught, 1U << number);
    eventfd_write(display->wake, 1);
    errno = saved;
}

static void catch_signal(int number, struct sigaction *former)
{
    sigaction(number,
              &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_RESTART | SA_SIGINFO},
              former);
}

/* Terminals of more than 256 colours take them as RGB, but for the first eight. */
static int start_colours(void)
{
    const char *unwanted = g_getenv("NO_COLOR");
    if ((unwanted && *unwanted) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR || COLORS < 8)
        return 0;
    return COLORS == 256 ? 256 : 8;
}

Display *display_open(GError **error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        fail_usage(error, "the workbench needs a terminal; see atomscope --help for the commands");
        return NULL;
    }
    setlocale(LC_CTYPE, "");
    Display *display = g_new0(Display, 1);
    open_display = display;
    tcgetattr(STDIN_FILENO, &display->modes);
    display->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    signals_caught = 0;
    /* Before newterm, which leaves alone the signals that have a handler. */
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        catch_signal(SIGNALS[i], &display->former[i]);
    display->errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
    fatal_set_leave(abandon);

    use_tioctl(true);
    display->curses = newterm(NULL, stdout, stdin);
    if (!display->curses || !tigetstr("cup")) {
        display_close(display);
        display_free(display);
        fail(error, "TERM=%s: this terminal is unknown, or cannot place its cursor",
             g_getenv("TERM") ? g_getenv("TERM") : "");
        return NULL;
    }
    static const char *const UNDOING[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_strlcpy(display->farewell, "\033[?1006;1000l", sizeof display->farewell); /* the mouse */
    for (size_t i = 0; i < G_N_ELEMENTS(UNDOING); i++)
        if (tigetstr(UNDOING[i]))
            g_strlcat(display->farewell, tigetstr(UNDOING[i]), sizeof display->farewell);
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    curs_set(0);
    display->colours = start_colours();
    display->ascii = !text_is_utf8();
    display->lockstep = g_getenv("ATOMSCOPE_TEST_LOCKSTEP");
    return display;
}

void display_close(Display *display)
{
    if (display->curses) {
        endwin();
        delscreen(display->curses);
    }
    restore_process(display);
}

void display_wake(Display *display)
{
    eventfd_write(display->wake, 1);
}

void display_free(Display *display)
{
    close(display->wake);
    cells_free(display->shown);
    g_free(display);
}

Cells *display_blank(const Display *display)
{
    return cells_new(COLS, LINES, display->ascii, display->colours);
}

static bool same_cell(const ScreenCell *a, const ScreenCell *b)
{
    return !memcmp(a->characters, b->characters, sizeof a->characters) &&
           a->style.foreground == b->style.foreground &&
           a->style.background == b->style.background && a->style.flags == b->style.flags;
}

static void put_cell(const ScreenCell *cell, int x, int y)
{
    Style style = cell->style;
    /* Bold brightens the eight basic colours, and then these vanish on white. */
    if (style.flags & STYLE_BOLD &&
        (style.foreground == COLOR_CYAN || style.foreground == COLOR_YELLOW ||
         style.foreground == COLOR_GREEN))
        style.foreground = COLOUR_DEFAULT;
    const attr_t attributes = (style.flags & STYLE_BOLD ? A_BOLD : 0) |
                              (style.flags & STYLE_DIM ? A_DIM : 0) |
                              (style.flags & STYLE_REVERSE ? A_REVERSE : 0) |
                              (style.flags & STYLE_UNDERLINE ? A_UNDERLINE : 0);
    const bool plain = style.foreground == COLOUR_DEFAULT && style.background == COLOUR_DEFAULT;
    int pair = plain ? 0 : alloc_pair(style.foreground, style.background);
    pair = MAX(pair, 0);
    wchar_t characters[G_N_ELEMENTS(cell->characters)];
    for (size_t i = 0; i < G_N_ELEMENTS(characters); i++)
        characters[i] = (wchar_t)cell->characters[i];
    cchar_t packed;
    if (setcchar(&packed, characters, attributes, 0, &pair) == OK)
        mvadd_wch(y, x, &packed);
}

void display_show(Display *display, Cells *cells, int cursor_x, int cursor_y)
{
    const Cells *shown = display->shown;
    if (display->lockstep)
        send_raw(STDOUT_FILENO, "\033]2;busy\a");
    for (int y = 0, at = 0; y < cells->height; y++)
        for (int x = 0; x < cells->width; x++, at++)
            if (cells->cells[at].characters[0] &&
                !(shown && same_cell(&cells->cells[at], &shown->cells[at])))
                put_cell(&cells->cells[at], x, y);
    cells_free(display->shown);
    display->shown = cells;
    if (display->cursor != (cursor_x >= 0))
        curs_set(display->cursor = cursor_x >= 0);
    move(display->cursor ? cursor_y : 0, MAX(cursor_x, 0));
    refresh();
}

static void repaint(Display *display)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    g_clear_pointer(&display->shown, cells_free);
    clear();
}

static void suspend(Display *display)
{
    endwin();
    signal(SIGTSTP, SIG_DFL);
    kill(0, SIGTSTP);
    catch_signal(SIGTSTP, NULL);
    refresh();
    repaint(display);
}

void display_set_final(Display *display, bool final)
{
    display->final = final;
}

bool display_wait(Display *display, int timeout_ms)
{
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {display->wake, POLLIN, 0}};
    if (display->lockstep) {
        if (!display->final)
            sources[0].events = 0;
        else if (display->keys_left || poll(sources, 1, 0))
            timeout_ms = 0;
        else
            send_raw(STDOUT_FILENO, "\033]2;at rest\a");
    }
    poll(sources, G_N_ELEMENTS(sources), timeout_ms);
    eventfd_t wakes;
    eventfd_read(display->wake, &wakes);
    const unsigned caught = atomic_exchange(&signals_caught, 0);
    if (caught & ~(1U << SIGTSTP | 1U << SIGWINCH) ||
        sources[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return false;
    if (caught & 1U << SIGTSTP)
        suspend(display);
    else if (caught)
        repaint(display);
    return true;
}

static Event mouse_event(void)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (Event){0};
    if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (Event){EVENT_WHEEL, mouse.bstate & BUTTON4_PRESSED ? K_UP : K_DOWN, 0, 0};
    return (Event){mouse.bstate & BUTTON1_PRESSED ? EVENT_CLICK : EVENT_NONE, K_NONE, mouse.x,
                   mouse.y};
}

/* Typed text is taken as UTF-8 in every locale. */
static Key decode(Display *display, int byte)
{
    if (byte < 0x80) {
        display->partial_length = 0;
        return byte;
    }
    display->partial[display->partial_length++] = (char)byte;
    const gunichar character = g_utf8_get_char_validated(display->partial, display->partial_length);
    if (character != (gunichar)-2 || display->partial_length == sizeof display->partial)
        display->partial_length = 0;
    return g_unichar_validate(character) ? (Key)character : K_NONE;
}

static Key translate(Display *display, int code)
{
    static const int KEYS[][2] = {
        {KEY_UP, K_UP},         {KEY_DOWN, K_DOWN},     {KEY_LEFT, K_LEFT},
        {KEY_RIGHT, K_RIGHT},   {KEY_PPAGE, K_PAGE_UP}, {KEY_NPAGE, K_PAGE_DOWN},
        {KEY_HOME, K_HOME},     {KEY_END, K_END},       {KEY_DC, K_DELETE},
        {KEY_BTAB, K_BACK_TAB}, {KEY_ENTER, K_ENTER},   {KEY_BACKSPACE, K_BACKSPACE},
        {'\n', K_ENTER},        {'\b', K_BACKSPACE},    {KEY_F(1), '?'},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (KEYS[i][0] == code)
            return KEYS[i][1];
    return code <= UCHAR_MAX ? decode(display, code) : K_NONE;
}

Event display_event(Display *display)
{
    if (display->lockstep && !display->final)
        return (Event){0};
    for (int code; (display->keys_left = (code = getch()) != ERR);) {
        Event event = {0};
        if (code == K_CONTROL('Z'))
            suspend(display);
        else if (code == K_CONTROL('L') || code == KEY_RESIZE)
            repaint(display);
        else if (code == KEY_MOUSE)
            event = mouse_event();
        else if ((event.key = translate(display, code)))
            event.kind = EVENT_KEY;
        if (event.kind != EVENT_NONE) {
            display->final = false;
            return event;
        }
    }
    return (Event){0};
}
