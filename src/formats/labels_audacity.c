/* Audacity's label track: start, end and label between tabs. */
#include "src/formats/labels_format.h"

static bool fits(const LabelReader *reader)
{
    g_auto(GStrv) fields = split_tabs(reader->first_line);
    return has_shape(fields, "tt*") || has_shape(fields, "tt");
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    g_auto(GStrv) fields = split_tabs(line);
    if (*fields[0] == '\\') /* the frequency range of the label above */
        return true;
    if (!has_shape(fields, "***") && !has_shape(fields, "**"))
        return fail_at(error, &reader->place, "expected start, end and label, between tabs");
    return reader_add_fields(reader, NULL, fields[0], fields[1], fields[2], error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    return reader_each_line(reader, read_line, error);
}

static void write_span(GString *out, G_GNUC_UNUSED const char *recording, TimelineSpan span)
{
    write_time(out, span.start_s, "\t");
    write_time(out, span.end_s, "\t");
    g_string_append_printf(out, "%s\n", span.label);
}

static void write_file(GString *out, const Timeline *const *timelines, G_GNUC_UNUSED size_t count)
{
    write_split(out, timelines[0], NULL, write_span);
}

const LabelFormat AUDACITY_LABELS = {"audacity", ".txt", false, fits, read_file, write_file};
