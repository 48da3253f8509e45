/* inaSpeechSegmenter: label, start and stop between tabs, below a header. */
#include "src/formats/labels_format.h"

static bool has_header(const LabelReader *reader)
{
    static const char *const labels[] = {"labels", NULL}, *const stop[] = {"stop", NULL};
    return csv_has_header(reader->text, labels) && csv_has_header(reader->text, stop);
}

static bool is_row(const char *line)
{
    g_auto(GStrv) fields = split_tabs(line);
    return has_shape(fields, "wtt") && *line != '\\'; /* which starts Audacity's frequency ranges */
}

static bool fits(const LabelReader *reader)
{
    return is_row(reader->first_line) || has_header(reader);
}

static const char *translate(const char *label)
{
    if (g_ascii_strcasecmp(label, "male") == 0 || g_ascii_strcasecmp(label, "female") == 0)
        return "speech";
    return g_ascii_strcasecmp(label, "noEnergy") == 0 ? "silence" : label;
}

static bool read_line(LabelReader *reader, char *line, GError **error)
{
    g_auto(GStrv) fields = split_tabs(line);
    if (!has_shape(fields, "***"))
        return fail_at(error, &reader->place, "expected label, start and stop, between tabs");
    return reader_add_fields(reader, NULL, fields[1], fields[2], fields[0], error);
}

static bool read_file(LabelReader *reader, GError **error)
{
    reader->translate = translate;
    return is_row(reader->first_line) || !CSV_LABELS.fits(reader)
               ? reader_each_line(reader, read_line, error)
               : CSV_LABELS.read(reader, error);
}

static void write_file(GString *out, const Timeline *const *timelines, G_GNUC_UNUSED size_t count)
{
    g_string_append(out, "labels\tstart\tstop\n");
    for (size_t i = 0; i < timelines[0]->spans->len; i++) {
        const TimelineSpan span = timeline_span(timelines[0], i);
        csv_append_text(out, g_str_equal(span.label, "silence") ? "noEnergy" : span.label);
        g_string_append_c(out, '\t');
        write_time(out, span.start_s, "\t");
        write_time(out, span.end_s, "\n");
    }
}

const LabelFormat INA_LABELS = {"ina", ".ina.csv", false, fits, read_file, write_file};
