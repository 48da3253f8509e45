#include "src/formats/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uniconv.h>

#define DIGITS "0123456789"

static bool fail_too_large(GError **error, const char *path)
{
    return fail(error, "%s: larger than %d MiB, the limit for a text file", path,
                TEXT_MOST_MEBIBYTES);
}

/* A pipe has no size to check beforehand, so the limit is also kept while reading. */
static bool read_bytes(FILE *stream, const char *path, GString *bytes, GError **error)
{
    const size_t most = (size_t)TEXT_MOST_MEBIBYTES << 20;
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > most)
        return fail_too_large(error, path);
    char block[16384];
    for (size_t count; (count = fread(block, 1, sizeof block, stream)) > 0;) {
        if (bytes->len + count > most)
            return fail_too_large(error, path);
        g_string_append_len(bytes, block, (gssize)count);
    }
    return !ferror(stream) || fail_errno(error, path);
}

/* NULL if the bytes are not in that encoding, or hold a NUL, which no text does. */
static char *convert(const char *encoding, const char *bytes, size_t size)
{
    size_t length = 0;
    uint8_t *converted =
        u8_conv_from_encoding(encoding, iconveh_error, bytes, size, NULL, NULL, &length);
    char *text = NULL;
    if (converted && !memchr(converted, 0, length))
        text = g_strndup((const char *)converted, length);
    free(converted);
    return text;
}

char *text_from_bytes(const char *bytes)
{
    return convert("autodetect_utf8", bytes, strlen(bytes));
}

/* Files that were joined end to end have a byte order mark at the start of inner lines too. */
static bool tidy_lines(char *text, const char *path, GError **error)
{
    TextPlace place = {.path = path, .line = 1};
    char *to = text;
    const char *line = text;
    for (const char *from = text; *from; from++) {
        if (to == line && strncmp(from, "\xef\xbb\xbf", 3) == 0) {
            from += 2;
        } else if (*from == '\r' || *from == '\n') {
            from += from[0] == '\r' && from[1] == '\n';
            *to++ = '\n';
            line = to;
            place.line++;
        } else if (to - line == TEXT_LONGEST_LINE) {
            return fail_at(error, &place, "longer than the limit of %d bytes", TEXT_LONGEST_LINE);
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return true;
}

char *text_file_read(const char *path, GError **error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail_errno(error, path);
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    const bool whole = read_bytes(stream, path, bytes, error);
    fclose(stream);
    if (!whole)
        return NULL;
    const bool wide = !strncmp(bytes->str, "\xff\xfe", 2) || !strncmp(bytes->str, "\xfe\xff", 2);
    g_autofree char *text = convert(wide ? "UTF-16" : "autodetect_utf8", bytes->str, bytes->len);
    if (!text) {
        fail(error, "%s: not a text file; save it as plain text or CSV, in UTF-8", path);
        return NULL;
    }
    return tidy_lines(text, path, error) ? g_steal_pointer(&text) : NULL;
}

char *text_trim(char *text)
{
    char *first = text, *end = text + strlen(text);
    while (first < end && g_unichar_isspace(g_utf8_get_char_validated(first, -1)))
        first = g_utf8_next_char(first);
    for (char *last; (last = g_utf8_find_prev_char(first, end)); end = last)
        if (!g_unichar_isspace(g_utf8_get_char_validated(last, -1)))
            break;
    *end = '\0';
    return memmove(text, first, (size_t)(end - first) + 1);
}

GRegex *text_pattern(const char *option, const char *typed, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *text = text_from_bytes(typed);
    GRegex *pattern = g_regex_new(text, 0, 0, &fault);
    if (!pattern)
        fail_usage(error, "%s: %s", option, fault->message);
    return pattern;
}

bool text_matches(const GRegex *pattern, const char *bytes)
{
    g_autofree char *text = text_from_bytes(bytes);
    return g_regex_match(pattern, text, 0, NULL);
}

/* Whether the text starts as 1,234 does, with `mark` for that comma. */
static bool starts_as_thousands(const char *text, const char *mark)
{
    const size_t digits = strspn(text, DIGITS);
    return digits >= 1 && digits <= 3 && *text != '0' && g_str_has_prefix(text + digits, mark) &&
           strspn(text + digits + strlen(mark), DIGITS) == 3;
}

/* A point or a comma counts only if the other follows it. A plain space is left out, since it may
 * part two fields. */
static void drop_thousands_mark(char *text)
{
    static const char *const marks[][2] = {{",", "."}, {".", ","}, {"\u00a0", ""}, {"\u202f", ""}};
    char *at = text + strspn(text, DIGITS);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const size_t length = strlen(marks[i][0]);
        if (starts_as_thousands(text, marks[i][0]) &&
            g_str_has_prefix(at + length + 3, marks[i][1])) {
            memmove(at, at + length, strlen(at + length) + 1);
            return;
        }
    }
}

bool text_number(const char *text, double *number)
{
    char copy[64], *end;
    if (!*text || g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return false;
    drop_thousands_mark(copy);
    if (copy[strspn(copy, DIGITS "+-.,eE")])
        return false;
    *number = g_ascii_strtod(g_strdelimit(copy, ",", '.'), &end);
    return !*end && isfinite(*number);
}

bool text_time(const char *text, double *seconds)
{
    double minutes = 0;
    int colons = 0;
    for (size_t digits; (digits = strspn(text, DIGITS)) > 0 && text[digits] == ':'; colons++) {
        minutes = 60 * minutes + g_ascii_strtod(text, NULL);
        text += digits + 1;
    }
    if (colons > 2 || !text_number(text, seconds) || (colons && (*seconds < 0 || *seconds >= 60)))
        return false;
    *seconds += 60 * minutes;
    return true;
}

bool fail_at(GError **error, const TextPlace *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: line %d: %s", place->path, place->line, cause);
}

static bool check_decimal_mark(TextPlace *place, const char *text, GError **error)
{
    static const char *const marks[] = {".", ","}, *const names[] = {"point", "comma"};
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
    if (!point && !comma)
        return true;
    const int own = comma && (!point || comma > point);
    place->decimal_lines[own] = place->line;
    if (starts_as_thousands(text, marks[own]) && strlen(own ? comma : point) == 4)
        place->doubtful_lines[own] = place->line;
    for (int mark = 1; mark >= 0; mark--)
        if (place->doubtful_lines[mark] && place->decimal_lines[!mark])
            return fail(error,
                        "%s: line %d: the %s in a time may mark thousands or decimals, since line "
                        "%d has a decimal %s; write all times like 1234.5",
                        place->path, place->doubtful_lines[mark], names[mark],
                        place->decimal_lines[!mark], names[!mark]);
    return true;
}

bool text_read_time(TextPlace *place, const char *what, const char *text, double *seconds,
                    GError **error)
{
    if (!text || !*text)
        return fail_at(error, place, "the %s is missing", what);
    if (!text_time(text, seconds))
        return fail_at(error, place, "the %s '%s' is not a time in seconds, such as 12.5", what,
                       text);
    if (*seconds < 0 || *seconds > TEXT_MOST_SECONDS)
        return fail_at(error, place, "the %s '%s' is not between 0 and %d seconds", what, text,
                       TEXT_MOST_SECONDS);
    return check_decimal_mark(place, text, error);
}
