/* .lab: start, end and label between any white space. The label is the rest of the line. */
#include "src/formats/labels_format.h"

#include <string.h>

static bool fits(const LabelReader *reader)
{
    g_autofree char *copy = g_strdup(reader->first_line);
    char *rest = copy, *times[3] = {NULL};
    times[0] = next_word(&rest);
    times[1] = next_word(&rest);
    return has_shape(times, "tt");
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    const char *start = next_word(&line), *end = next_word(&line);
    if (strchr(text_trim(line), '\t'))
        return fail_at(error, &reader->place, "more fields than start, end and label");
    return reader_add_fields(reader, NULL, start, end, line, error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    return reader_each_line(reader, read_line, error);
}

static void write_file(GString *out, const Timeline *const *timelines, G_GNUC_UNUSED size_t count)
{
    for (size_t i = 0; i < timelines[0]->spans->len; i++) {
        const TimelineSpan span = timeline_span(timelines[0], i);
        write_time(out, span.start_s, " ");
        write_time(out, span.end_s, " ");
        g_string_append_printf(out, "%s\n", span.label);
    }
}

const LabelFormat LAB_LABELS = {"lab", ".lab", false, fits, read_file, write_file};
