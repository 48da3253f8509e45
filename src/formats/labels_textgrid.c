/* Praat's TextGrid. Its long and short forms hold the same sequence of numbers, quoted texts and
 * <flags>; all else in the long form, such as `xmin =` and `[1]:`, is for the eye. */
#include "src/formats/labels_format.h"

#include <string.h>

typedef struct {
    LabelReader *reader;
    const char *at;
    GString *value;
} Lexer;

static bool fits(const LabelReader *reader)
{
    return g_str_has_prefix(reader->first_line, "File type") &&
           strstr(reader->first_line, "ooTextFile");
}

static char advance(Lexer *lexer)
{
    lexer->reader->place.line += *lexer->at == '\n';
    return *lexer->at++;
}

/* Stops at the first byte of the next value, or at the end. */
static void skip_to_value(Lexer *lexer)
{
    while (*lexer->at && !strchr("\"<+-.0123456789", *lexer->at)) {
        const char first = advance(lexer);
        if (first == '!')
            lexer->at += strcspn(lexer->at, "\n");
        else if (first == '[')
            lexer->at += strcspn(lexer->at, "]\n");
    }
}

/* The next value, valid until the following call; NULL with an error if it is of the other kind. */
static char *next_value(Lexer *lexer, bool quoted, GError **error)
{
    skip_to_value(lexer);
    const TextPlace start = lexer->reader->place;
    if (!*lexer->at || (*lexer->at == '"') != quoted) {
        fail_at(error, &start, "expected %s%s", quoted ? "a quoted text" : "a number",
                *lexer->at ? "" : ", but the file ends");
        return NULL;
    }
    g_string_truncate(lexer->value, 0);
    if (!quoted) {
        while (*lexer->at && !g_ascii_isspace(*lexer->at))
            g_string_append_c(lexer->value, advance(lexer));
        return lexer->value->str;
    }
    for (advance(lexer); *lexer->at;) {
        const char byte = advance(lexer);
        if (byte == '"' && *lexer->at != '"')
            return text_trim(lexer->value->str);
        g_string_append_c(lexer->value, byte == '"' ? advance(lexer) : byte);
    }
    fail_at(error, &start, "a quote is not closed");
    return NULL;
}

/* `kinds` has 'n' for each number and 't' for each text. */
static bool skip_values(Lexer *lexer, const char *kinds, GError **error)
{
    for (; *kinds; kinds++)
        if (!next_value(lexer, *kinds == 't', error))
            return false;
    return true;
}

static bool next_count(Lexer *lexer, guint64 *count, GError **error)
{
    const char *text = next_value(lexer, false, error);
    return text && (g_ascii_string_to_unsigned(text, 10, 0, LABELS_MOST_SPANS, count, NULL) ||
                    fail_at(error, &lexer->reader->place, "'%s' is not a count from 0 to %d", text,
                            LABELS_MOST_SPANS));
}

static bool is_lane(const char *name)
{
    return label_equal(name, "speech") || label_equal(name, "music");
}

/* On a tier named speech or music, people mark the intervals with any sign, or write what is said.
 */
static const char *interval_label(const char *tier, const char *text)
{
    static const char *const absent[] = {"",         "0",          "-",         "no",
                                         "none",     "sil",        "silence",   "silent",
                                         "nospeech", "non-speech", "nonspeech", "no speech",
                                         "nomusic",  "non-music",  "no music",  NULL};
    static const char *const classes[] = {"speech", "music", "speech+music",
                                          "other",  "noise", NULL};
    if (!is_lane(tier))
        return text;
    g_autofree char *key = label_key(text);
    return g_strv_contains(absent, key) ? NULL : g_strv_contains(classes, key) ? text : tier;
}

static bool read_interval(Lexer *lexer, const char *tier, GError **error)
{
    g_autofree char *start = g_strdup(next_value(lexer, false, error));
    const char *end = start ? next_value(lexer, false, error) : NULL;
    TimelineSpan span;
    if (!end || !reader_span(lexer->reader, start, end, false, &span, error))
        return false;
    const char *text = next_value(lexer, true, error);
    if (!text)
        return false;
    span.label = interval_label(tier, text);
    return reader_add(lexer->reader, NULL, span, error);
}

static bool read_tier(Lexer *lexer, GError **error)
{
    const char *kind = next_value(lexer, true, error);
    if (!kind)
        return false;
    const bool points = g_str_equal(kind, "TextTier");
    if (!points && !g_str_equal(kind, "IntervalTier"))
        return fail_at(error, &lexer->reader->place, "'%s' is not a kind of tier", kind);
    g_autofree char *name = g_strdup(next_value(lexer, true, error));
    guint64 count = 0;
    bool ok = name && skip_values(lexer, "nn", error) && next_count(lexer, &count, error);
    for (; ok && count > 0; count--)
        ok = points ? skip_values(lexer, "nt", error) : read_interval(lexer, name, error);
    return ok;
}

static bool read_file(LabelReader *reader, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    Lexer lexer = {reader, reader->text, value};
    reader->place.line = 1;
    if (g_str_has_prefix(reader->first_line, "\"Praat chronological"))
        return fail_at(error, &reader->place, "a chronological TextGrid; save it as a text file");
    if (!skip_values(&lexer, "tt", error))
        return false;
    if (!g_str_equal(value->str, "TextGrid"))
        return fail_at(error, &reader->place, "a Praat %s, not a TextGrid", value->str);
    if (!skip_values(&lexer, "nnn", error))
        return false;
    guint64 tiers = 0;
    bool ok = g_str_equal(value->str, "<absent>") || next_count(&lexer, &tiers, error);
    for (; ok && tiers > 0; tiers--)
        ok = read_tier(&lexer, error);
    skip_to_value(&lexer);
    return ok && (!*lexer.at ||
                  fail_at(error, &reader->place, "more tiers or intervals than their size says"));
}

enum { SPEECH_TIER, MUSIC_TIER, FIRST_FREE_TIER };

static double end_of(const Timeline *timeline)
{
    return timeline->spans->len ? timeline_span(timeline, timeline->spans->len - 1).end_s : 0;
}

/* Speech and music each have a tier. Any other label takes the first further one that has room. */
static GPtrArray *arrange_tiers(const Timeline *timeline)
{
    GPtrArray *tiers = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
    g_ptr_array_add(tiers, timeline_new("speech"));
    g_ptr_array_add(tiers, timeline_new("music"));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(GArray) runs = timeline_split(timeline, texts);
    for (size_t i = 0; i < runs->len; i++) {
        const TimelineSpan run = g_array_index(runs, TimelineSpan, i);
        size_t tier = label_equal(run.label, "speech")  ? SPEECH_TIER
                      : label_equal(run.label, "music") ? MUSIC_TIER
                                                        : FIRST_FREE_TIER;
        while (tier < tiers->len && end_of(tiers->pdata[tier]) > run.start_s)
            tier++;
        if (tier == tiers->len) {
            g_autofree char *name = g_strdup_printf("labels%zu", tier - FIRST_FREE_TIER + 1);
            g_ptr_array_add(tiers, timeline_new(name));
        }
        timeline_overwrite(tiers->pdata[tier], run);
    }
    return tiers;
}

static void write_extent(GString *out, int indent, double start_s, double end_s)
{
    g_string_append_printf(out, "%*sxmin = ", indent, "");
    write_time(out, start_s, "\n");
    g_string_append_printf(out, "%*sxmax = ", indent, "");
    write_time(out, end_s, "\n");
}

static void write_tier(GString *out, const Timeline *tier, double seconds)
{
    g_string_append_printf(out, "        class = \"IntervalTier\"\n        name = \"%s\"\n",
                           tier->recording);
    write_extent(out, 8, 0, seconds);
    g_string_append_printf(out, "        intervals: size = %u\n", tier->spans->len);
    for (size_t i = 0; i < tier->spans->len; i++) {
        const TimelineSpan span = timeline_span(tier, i);
        g_autoptr(GString) text = g_string_new(span.label);
        g_string_replace(text, "\"", "\"\"", 0);
        g_string_append_printf(out, "        intervals [%zu]:\n", i + 1);
        write_extent(out, 12, span.start_s, span.end_s);
        g_string_append_printf(out, "            text = \"%s\"\n", text->str);
    }
}

static void write_file(GString *out, const Timeline *const *timelines, G_GNUC_UNUSED size_t count)
{
    /* Praat refuses a grid of no length. */
    const double seconds = timelines[0]->spans->len ? end_of(timelines[0]) : 1;
    g_autoptr(GPtrArray) tiers = arrange_tiers(timelines[0]);
    g_string_append(out, "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n");
    write_extent(out, 0, 0, seconds);
    g_string_append_printf(out, "tiers? <exists>\nsize = %u\nitem []:\n", tiers->len);
    for (size_t i = 0; i < tiers->len; i++) {
        g_string_append_printf(out, "    item [%zu]:\n", i + 1);
        timeline_fill(tiers->pdata[i], seconds, "", SPAN_CONFIRMED);
        write_tier(out, tiers->pdata[i], seconds);
    }
}

const LabelFormat TEXTGRID_LABELS = {"textgrid", ".TextGrid", false, fits, read_file, write_file};
