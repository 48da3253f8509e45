#include "ui/tui/keys.h"

#include <glib.h>
#include <string.h>

static Key key_named(const char *name, size_t length)
{
    static const struct {
        const char *name;
        Key key;
    } NAMED[] = {
        {"Enter", K_ENTER},      {"Esc", K_ESCAPE},  {"Tab", K_TAB},
        {"BackTab", K_BACK_TAB}, {"Space", ' '},     {"Backspace", K_BACKSPACE},
        {"Del", K_DELETE},       {"Up", K_UP},       {"Down", K_DOWN},
        {"Left", K_LEFT},        {"Right", K_RIGHT}, {"PgUp", K_PAGE_UP},
        {"PgDn", K_PAGE_DOWN},   {"Home", K_HOME},   {"End", K_END},
    };
    if (length == 1)
        return name[0];
    if (length == 2 && name[0] == '^')
        return K_CONTROL(name[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED); i++)
        if (strlen(NAMED[i].name) == length && !memcmp(NAMED[i].name, name, length))
            return NAMED[i].key;
    g_assert_not_reached();
}

bool keys_include(const char *names, Key key)
{
    while (*names) {
        const size_t length = strcspn(names, " ");
        if (key_named(names, length) == key)
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

Key keys_first(const char *names)
{
    return key_named(names, strcspn(names, " "));
}

Key key_alias(Key key)
{
    static const Key ALIASES[][2] = {
        {'h', K_LEFT},
        {'j', K_DOWN},
        {'k', K_UP},
        {'l', K_RIGHT},
        {'g', K_HOME},
        {'G', K_END},
        {K_CONTROL('B'), K_PAGE_UP},
        {K_CONTROL('F'), K_PAGE_DOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
        if (ALIASES[i][0] == key)
            return ALIASES[i][1];
    return key;
}

long key_rows(Key key, int page)
{
    const long sign = key == K_UP || key == K_PAGE_UP || key == K_HOME ? -1 : 1;
    if (key == K_UP || key == K_DOWN)
        return sign;
    if (key == K_PAGE_UP || key == K_PAGE_DOWN)
        return sign * MAX(page - 1, 1);
    return key == K_HOME || key == K_END ? sign * (G_MAXINT / 2) : 0;
}
