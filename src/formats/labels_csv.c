/* Our own file,start,end,label,confidence, and any other table with such a header. */
#include "src/formats/labels_format.h"

typedef struct {
    SpanColumns span;
    int confidence, state;
} Columns;

static bool fits(const LabelReader *reader)
{
    return csv_has_header(reader->text, START_COLUMN_NAMES);
}

/* The state of a span whose row does not give one. */
static SpanState implied_state(const TimelineSpan *span)
{
    return isnan(span->confidence) ? SPAN_CONFIRMED : SPAN_PREDICTED;
}

static bool read_standing(const TextPlace *place, const char *confidence, const char *state,
                          TimelineSpan *span, GError **error)
{
    if (confidence && (!text_number(confidence, &span->confidence) || span->confidence < 0 ||
                       span->confidence > 1))
        return fail_at(error, place, "the confidence '%s' is not a number from 0 to 1", confidence);
    span->state = implied_state(span);
    if (!state)
        return true;
    for (span->state = SPAN_PREDICTED; SPAN_STATE_NAMES[span->state]; span->state++)
        if (g_ascii_strcasecmp(state, SPAN_STATE_NAMES[span->state]) == 0)
            return true;
    return fail_at(error, place, "the state '%s' is not predicted, confirmed or corrected", state);
}

static bool read_row(LabelReader *reader, const Table *table, size_t row, const Columns *columns,
                     GError **error)
{
    const bool by_duration = columns->span.end < 0;
    const char *file = csv_text(table, row, columns->span.file);
    const char *start = csv_text(table, row, columns->span.start);
    const char *end =
        csv_text(table, row, by_duration ? columns->span.duration : columns->span.end);
    const char *label = csv_text(table, row, columns->span.label);
    TimelineSpan span = {0};
    reader->place.line = csv_line(table, row);
    if (!start && !end && !label && file && listing_is_audio_name(file)) /* one without events */
        return reader_add(reader, file, span, error);
    if (!reader_span(reader, start, end, by_duration, &span, error) ||
        !read_standing(&reader->place, csv_text(table, row, columns->confidence),
                       csv_text(table, row, columns->state), &span, error))
        return false;
    span.label = label;
    return label ? reader_add(reader, file, span, error)
                 : fail_at(error, &reader->place, "the label is missing");
}

static bool read_file(LabelReader *reader, GError **error)
{
    static const char *const confidence[] = {"confidence", NULL}, *const state[] = {"state", NULL};
    const char *path = reader->place.path;
    g_autoptr(Table) table = csv_parse_table(path, reader->text, START_COLUMN_NAMES, error);
    Columns columns;
    if (!table || !columns_find(table, path, true, &columns.span, error) ||
        !csv_column(table, path, confidence, &columns.confidence, error) ||
        !csv_column(table, path, state, &columns.state, error))
        return false;
    if (columns.span.end < 0 && columns.span.duration < 0)
        return fail(error, "%s: the header has no column 'end' or 'duration'", path);
    for (size_t row = 0; row < table_rows(table); row++)
        if (!read_row(reader, table, row, &columns, error))
            return false;
    return true;
}

static bool needs_states(const Timeline *const *timelines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < timelines[i]->spans->len; j++) {
            const TimelineSpan span = timeline_span(timelines[i], j);
            if (span.state != implied_state(&span))
                return true;
        }
    return false;
}

static void write_row(GString *out, const char *recording, TimelineSpan span, bool with_state)
{
    write_fields(out, recording, span, ",");
    g_string_append_c(out, ',');
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(span.confidence))
        g_string_append(out, g_ascii_formatd(number, sizeof number, "%.6g", span.confidence));
    if (with_state)
        g_string_append_printf(out, ",%s", SPAN_STATE_NAMES[span.state]);
    g_string_append_c(out, '\n');
}

static void write_file(GString *out, const Timeline *const *timelines, size_t count)
{
    const bool with_states = needs_states(timelines, count);
    g_string_append_printf(out, "file,start,end,label,confidence%s\n", with_states ? ",state" : "");
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < timelines[i]->spans->len; j++)
            write_row(out, timelines[i]->recording, timeline_span(timelines[i], j), with_states);
}

const LabelFormat CSV_LABELS = {"csv", ".csv", true, fits, read_file, write_file};
