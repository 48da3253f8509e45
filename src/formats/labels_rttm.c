/* NIST's RTTM: type, recording, channel, start, duration, spelling, subtype, name and more. */
#include "src/formats/labels_format.h"

enum { TYPE, RECORDING, CHANNEL, START, DURATION, SPELLING, SUBTYPE, NAME, CONFIDENCE, FIELDS };

static bool is_type(const char *word)
{
    static const char *const types[] = {
        "SPEAKER", "SPKR-INFO", "NON-SPEECH", "SEGMENT", "NOSCORE", "NO_RT_METADATA",
        "LEXEME",  "NON-LEX",   "FILLER",     "EDIT",    "IP",      "SU",
        "CB",      "A/P",       NULL};
    return g_strv_contains(types, word);
}

static bool fits(const LabelReader *reader)
{
    g_autofree char *copy = g_strdup(reader->first_line);
    char *rest = copy;
    bool fit = is_type(next_word(&rest));
    for (int field = RECORDING; fit && field <= NAME; field++)
        fit = *next_word(&rest) != '\0';
    return fit;
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    const char *fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = next_word(&line);
    if (!is_type(fields[TYPE]) || !*fields[NAME])
        return fail_at(error, &reader->place,
                       "expected SPEAKER file 1 start duration <NA> <NA> label <NA> <NA>");
    const bool speaker = g_str_equal(fields[TYPE], "SPEAKER");
    if (!speaker && !g_str_equal(fields[TYPE], "NON-SPEECH"))
        return true;
    TimelineSpan span;
    if (!reader_span(reader, fields[START], fields[DURATION], true, &span, error))
        return false;
    span.label = fields[speaker ? NAME : SUBTYPE];
    if (g_str_equal(span.label, "<NA>"))
        span.label = speaker ? "speech" : "other";
    return reader_add(reader, g_str_equal(fields[RECORDING], "<NA>") ? NULL : fields[RECORDING],
                      span, error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    return reader_each_line(reader, read_line, error);
}

static void write_span(GString *out, const char *recording, TimelineSpan span)
{
    g_string_append_printf(out, "SPEAKER %s 1 ", recording);
    write_time(out, span.start_s, " ");
    write_time(out, span.end_s - span.start_s, " ");
    g_string_append_printf(out, "<NA> <NA> %s <NA> <NA>\n", span.label);
}

/* One word. Scoring tools expect the bare name, without folder or extension. */
static char *recording_id(const Timeline *timeline, bool bare)
{
    if (!timeline->recording)
        return g_strdup("<NA>");
    g_autofree char *name =
        bare ? g_path_get_basename(timeline->recording) : g_strdup(timeline->recording);
    if (bare && listing_is_audio_name(name))
        name[path_extension(name) - name] = '\0';
    return g_strdelimit(text_from_bytes(name), " \t\r\n", '_');
}

static void write_file(GString *out, const Timeline *const *timelines, size_t count)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(ids, recording_id(timelines[i], true));
    for (size_t i = 0; i < count; i++) {
        g_autofree char *id = recording_id(timelines[i], g_hash_table_size(ids) == count);
        write_split(out, timelines[i], id, write_span);
    }
}

const LabelFormat RTTM_LABELS = {"rttm", ".rttm", true, fits, read_file, write_file};
