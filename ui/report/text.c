#include "ui/report/text.h"

#include <langinfo.h>
#include <math.h>
#include <string.h>

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Dots in the upper half of the cell, in the lower half, or in both. */
static char ascii_braille(unsigned dots)
{
    const bool upper = dots & 0x1b, lower = dots & 0xe4;
    return " '.:"[upper + 2 * lower];
}

char text_ascii_symbol(gunichar character)
{
    static const struct {
        const gunichar *symbols;
        char ascii;
    } STAND_INS[] = {
        {U"─━┄┈╌╴╶−–—▃▄", '-'}, {U"│┃┆┊╎╵╷▏▎▍▌▐▕", '|'},
        {U"═▅▆▒", '='},         {U"▁▂", '_'},
        {U"█▇▓▉▊▋■", '#'},      {U"░·", '.'},
        {U"▀▔‘’", '\''},        {U"“”", '"'},
        {U"▸▶►›»→≥", '>'},      {U"◂◀◄‹«←≤", '<'},
        {U"▲▴↑", '^'},          {U"▼▾↓", 'v'},
        {U"●○", 'o'},           {U"•◆✓✔★", '*'},
        {U"×✕✗✘", 'x'},         {U"…≈", '~'},
    };
    if (character >= 0x2800 && character <= 0x28ff)
        return ascii_braille(character - 0x2800);
    for (size_t i = 0; i < G_N_ELEMENTS(STAND_INS); i++)
        for (const gunichar *symbol = STAND_INS[i].symbols; *symbol; symbol++)
            if (*symbol == character)
                return STAND_INS[i].ascii;
    if (character >= 0x2500 && character <= 0x257f)
        return '+';
    return character >= 0x2580 && character <= 0x25ff ? '#' : 0;
}

static void append_escape(GString *out, gunichar character)
{
    if (character == '\n' || character == '\t')
        g_string_append(out, character == '\n' ? "\\n" : "\\t");
    else if (character < 0x80)
        g_string_append_printf(out, "\\x%02x", character);
    else if (character <= 0xffff)
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_printf(out, "\\U%08x", character);
}

static void append_ascii(GString *out, gunichar character)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    g_unichar_fully_decompose(character, false, parts, G_N_ELEMENTS(parts));
    const char symbol = text_ascii_symbol(character);
    if (symbol)
        g_string_append_c(out, symbol);
    else if (character == U'±')
        g_string_append(out, "+-");
    else if (parts[0] < 0x80 && g_ascii_isalpha(parts[0]))
        g_string_append_c(out, (char)parts[0]);
    else
        append_escape(out, character);
}

/* Format characters could reorder the line; only the joiners, which some scripts need, pass. */
static bool is_printable(gunichar character)
{
    if (character == 0x200c || character == 0x200d)
        return true;
    return g_unichar_isprint(character) && character != 0x2028 && character != 0x2029;
}

char *text_valid(const char *bytes)
{
    GString *out = g_string_new(NULL);
    for (const char *end; !g_utf8_validate(bytes, -1, &end); bytes = end + 1) {
        g_string_append_len(out, bytes, end - bytes);
        g_string_append_printf(out, "\\x%02x", (guchar)*end);
    }
    return g_string_free(g_string_append(out, bytes), false);
}

void text_append_visible(GString *out, const char *bytes, bool ascii)
{
    while (*bytes) {
        if (is_plain(*bytes)) {
            g_string_append_c(out, *bytes++);
            continue;
        }
        const gunichar character = g_utf8_get_char_validated(bytes, -1);
        if (!g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (guchar)*bytes++);
            continue;
        }
        if (!is_printable(character))
            append_escape(out, character);
        else if (ascii)
            append_ascii(out, character);
        else
            g_string_append_unichar(out, character);
        bytes = g_utf8_next_char(bytes);
    }
}

char *text_visible(const char *bytes, bool ascii)
{
    GString *out = g_string_sized_new(strlen(bytes));
    text_append_visible(out, bytes, ascii);
    return g_string_free(out, false);
}

int text_character_width(gunichar character)
{
    if (character < 0x300)
        return 1;
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += is_plain(*text) ? 1 : text_character_width(g_utf8_get_char(text));
    return width;
}

bool text_is_utf8(void)
{
    return g_str_equal(nl_langinfo(CODESET), "UTF-8");
}

Clock clock_of(double seconds, int decimals)
{
    const long unit = lround(pow(10, decimals));
    const long ticks = seconds > 0 ? lround(MIN(seconds, 1e9) * (double)unit) : 0;
    const long whole = ticks / unit;
    Clock clock;
    const int length = whole >= 3600 ? g_snprintf(clock.text, sizeof clock.text, "%ld:%02ld:%02ld",
                                                  whole / 3600, whole / 60 % 60, whole % 60)
                                     : g_snprintf(clock.text, sizeof clock.text, "%ld:%02ld",
                                                  whole / 60, whole % 60);
    if (decimals)
        g_snprintf(clock.text + length, sizeof clock.text - length, ".%0*ld", decimals,
                   ticks % unit);
    return clock;
}

char *text_clock(double seconds)
{
    return g_strdup(clock_of(seconds, 0).text);
}
