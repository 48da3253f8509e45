/* MuSpeak: start, duration, and m or s, with no header. */
#include "src/formats/labels_format.h"

#include <string.h>

/* Times between tabs are Audacity's, unless the file is named as a table. */
static char **split_row(const LabelReader *reader, const char *line)
{
    const bool tabs = reader->format_given || path_has_extension(reader->place.path, ".csv");
    for (const char *delimiter = tabs ? ";,\t" : ";,"; *delimiter; delimiter++) {
        g_auto(GStrv) fields = csv_split(line, strlen(line), *delimiter);
        for (size_t i = fields ? g_strv_length(fields) : 0; i > 3 && !*fields[i - 1]; i--)
            g_clear_pointer(&fields[i - 1], g_free);
        if (fields && has_shape(fields, "tt*"))
            return g_steal_pointer(&fields);
    }
    return NULL;
}

static bool fits(const LabelReader *reader)
{
    g_auto(GStrv) fields = split_row(reader, reader->first_line);
    return fields != NULL;
}

/* Nothing but these labels shows that the second field is a duration. */
static bool is_own_label(const char *label)
{
    static const char *const own[] = {"m", "s", "M", "S", "silence", "other", NULL};
    return g_strv_contains(own, label);
}

static const char *translate(const char *label)
{
    if (g_ascii_strcasecmp(label, "m") == 0)
        return "music";
    return g_ascii_strcasecmp(label, "s") == 0 ? "speech" : label;
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    g_auto(GStrv) fields = split_row(reader, line);
    if (!fields)
        return fail_at(error, &reader->place, "expected start, duration and m or s");
    if (!*fields[2])
        return fail_at(error, &reader->place, "the label is missing");
    if (!reader->format_given && !is_own_label(fields[2]))
        return fail_at(error, &reader->place,
                       "with the label '%s', %s may be an end or a duration; add the header "
                       "start,end,label or start,duration,label",
                       fields[2], fields[1]);
    TimelineSpan span;
    if (!reader_span(reader, fields[0], fields[1], true, &span, error))
        return false;
    span.label = fields[2];
    return reader_add(reader, NULL, span, error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    reader->translate = translate;
    return reader_each_line(reader, read_line, error);
}

static void write_span(GString *out, G_GNUC_UNUSED const char *recording, TimelineSpan span)
{
    write_time(out, span.start_s, ",");
    write_time(out, span.end_s - span.start_s, ",");
    csv_append_text(out, label_equal(span.label, "music")    ? "m"
                         : label_equal(span.label, "speech") ? "s"
                                                             : span.label);
    g_string_append_c(out, '\n');
}

static void write_file(GString *out, const Timeline *const *timelines, G_GNUC_UNUSED size_t count)
{
    write_split(out, timelines[0], NULL, write_span);
}

const LabelFormat MUSPEAK_LABELS = {"muspeak", ".muspeak.csv", false, fits, read_file, write_file};
