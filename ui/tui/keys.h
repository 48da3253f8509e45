/* Keys, and their names in tables of bindings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A Unicode character, a control character, or one of these. */
typedef int32_t Key;

enum {
    K_NONE = 0,
    K_TAB = '\t',
    K_ENTER = '\r',
    K_ESCAPE = 27,
    K_BACKSPACE = 127,
    K_UP = 0x110000,
    K_DOWN,
    K_LEFT,
    K_RIGHT,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_HOME,
    K_END,
    K_DELETE,
    K_BACK_TAB,
};

#define K_CONTROL(letter) ((letter)&0x1f)

/* `names` holds, between spaces, single characters, ^X for a control key, and any of Enter, Esc,
 * Tab, BackTab, Space, Backspace, Del, Up, Down, Left, Right, PgUp, PgDn, Home and End. */
bool keys_include(const char *names, Key key);
Key keys_first(const char *names);

/* The arrow, Home, End, PgUp or PgDn that h, j, k, l, g, G, ^B or ^F stands for, else `key`. */
Key key_alias(Key key);

/* How far a key moves a cursor up or down a list that shows `page` rows; 0 if it does not. */
long key_rows(Key key, int page);
