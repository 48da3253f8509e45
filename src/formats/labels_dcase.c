/* DCASE's event lists: recording, onset, offset and label between tabs, with or without a header.
 */
#include "src/formats/labels_format.h"

static bool is_row(const char *line)
{
    g_auto(GStrv) fields = split_tabs(line);
    return has_shape(fields, "wtt*");
}

static bool fits(const LabelReader *reader)
{
    static const char *const key[] = {"event_label", NULL};
    return is_row(reader->first_line) || csv_has_header(reader->text, key);
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    g_auto(GStrv) fields = split_tabs(line);
    if (has_shape(fields, "*") && listing_is_audio_name(fields[0])) /* one without events */
        return reader_add(reader, fields[0], (TimelineSpan){0}, error);
    if (!has_shape(fields, "****"))
        return fail_at(error, &reader->place,
                       "expected file, onset, offset and label, between tabs");
    return reader_add_fields(reader, fields[0], fields[1], fields[2], fields[3], error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    return is_row(reader->first_line) || !CSV_LABELS.fits(reader)
               ? reader_each_line(reader, read_line, error)
               : CSV_LABELS.read(reader, error);
}

static void write_span(GString *out, const char *recording, TimelineSpan span)
{
    write_fields(out, recording, span, "\t");
    g_string_append_c(out, '\n');
}

static void write_file(GString *out, const Timeline *const *timelines, size_t count)
{
    g_string_append(out, "filename\tonset\toffset\tevent_label\n");
    for (size_t i = 0; i < count; i++)
        write_split(out, timelines[i], timelines[i]->recording, write_span);
}

const LabelFormat DCASE_LABELS = {"dcase", ".tsv", true, fits, read_file, write_file};
