#include "src/formats/labels_format.h"

#include <string.h>

/* A spreadsheet's "#VALUE!" in place of a time is no comment. */
static bool is_comment(const char *line)
{
    return (*line == '#' && !g_ascii_isupper(line[1])) || g_str_has_prefix(line, ";;") ||
           g_str_has_prefix(line, "sep=");
}

/* The next line with content, or NULL. The caller frees it. */
static char *next_line(const char **text, int *number)
{
    while (**text) {
        const size_t length = strcspn(*text, "\r\n");
        g_autofree char *line = text_trim(g_strndup(*text, length));
        *text += length + ((*text)[length] != '\0');
        ++*number;
        if (line[strspn(line, ",;\t")] && !is_comment(line))
            return g_steal_pointer(&line);
    }
    return NULL;
}

void reader_start(LabelReader *reader, const char *path, const char *text)
{
    *reader = (LabelReader){.place = {.path = path},
                            .text = text,
                            .recordings = g_ptr_array_new(),
                            .spans = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                           (GDestroyNotify)g_array_unref),
                            .texts = g_string_chunk_new(4096)};
    reader_sample(reader, 0);
}

void reader_sample(LabelReader *reader, int skipped)
{
    const char *text = reader->text;
    int number = 0;
    while (skipped-- > 0)
        g_free(next_line(&text, &number));
    g_autofree char *line = next_line(&text, &number);
    reader->first_line = g_string_chunk_insert(reader->texts, line ? line : "");
}

void reader_clear(LabelReader *reader)
{
    g_ptr_array_unref(reader->recordings);
    g_hash_table_unref(reader->spans);
    g_string_chunk_free(reader->texts);
}

static GArray *spans_of(LabelReader *reader, const char *recording)
{
    GArray *spans = g_hash_table_lookup(reader->spans, recording);
    if (!spans) {
        char *name = g_string_chunk_insert(reader->texts, recording);
        spans = g_array_new(false, false, sizeof(TimelineSpan));
        g_hash_table_insert(reader->spans, name, spans);
        g_ptr_array_add(reader->recordings, name);
    }
    return spans;
}

GPtrArray *reader_finish(LabelReader *reader, GError **error)
{
    if (reader->recordings->len == 0)
        spans_of(reader, "");
    g_autoptr(Spellings) spellings = spellings_new();
    for (size_t i = 0; i < reader->recordings->len; i++) {
        const GArray *spans = spans_of(reader, reader->recordings->pdata[i]);
        for (size_t j = 0; j < spans->len; j++)
            spellings_add(spellings, g_array_index(spans, TimelineSpan, j).label);
    }
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
    for (size_t i = 0; i < reader->recordings->len; i++) {
        const char *name = reader->recordings->pdata[i];
        GArray *spans = spans_of(reader, name);
        for (size_t j = 0; j < spans->len; j++) {
            TimelineSpan *span = &g_array_index(spans, TimelineSpan, j);
            span->label = spellings_get(spellings, span->label);
        }
        Timeline *timeline = timeline_flatten(*name ? name : NULL, spans);
        if (!timeline) {
            fail(error, "%s: past the limit of %d spans at once, or of %d bytes in their labels",
                 reader->place.path, TIMELINE_MOST_AT_ONCE, LABEL_LONGEST);
            return NULL;
        }
        g_ptr_array_add(timelines, timeline);
    }
    return g_steal_pointer(&timelines);
}

bool reader_each_line(LabelReader *reader, LineFn *take, GError **error)
{
    for (const char *text = reader->text;;) {
        g_autofree char *line = next_line(&text, &reader->place.line);
        if (!line)
            return true;
        if (!take(reader, line, error))
            return false;
    }
}

char **split_tabs(const char *line)
{
    char **fields = *line == '"' ? csv_split(line, strlen(line), '\t') : NULL;
    if (fields) /* as a spreadsheet saved it */
        return fields;
    fields = g_strsplit(line, "\t", -1);
    for (char **field = fields; *field; field++)
        text_trim(*field);
    return fields;
}

char *next_word(char **line)
{
    char *word = *line + strspn(*line, " \t");
    *line = word + strcspn(word, " \t");
    if (**line)
        *(*line)++ = '\0';
    return word;
}

bool has_shape(char *const *fields, const char *shape)
{
    double seconds;
    for (; *fields && *shape; fields++, shape++)
        if (*shape != '*' && text_time(*fields, &seconds) != (*shape == 't'))
            return false;
    return !*fields && !*shape;
}

bool reader_span(LabelReader *reader, const char *start, const char *end, bool by_duration,
                 TimelineSpan *span, GError **error)
{
    TextPlace *place = &reader->place;
    *span = (TimelineSpan){.confidence = NAN, .state = SPAN_CONFIRMED};
    if (!text_read_time(place, "start", start, &span->start_s, error) ||
        !text_read_time(place, by_duration ? "duration" : "end", end, &span->end_s, error))
        return false;
    if (by_duration)
        span->end_s += span->start_s;
    if (span->end_s > TEXT_MOST_SECONDS)
        return fail_at(error, place, "the span ends past the limit of %d seconds",
                       TEXT_MOST_SECONDS);
    return span->end_s >= span->start_s ||
           fail_at(error, place, "the end (%s) is before the start (%s)", end, start);
}

/* A spreadsheet's row of sums. The name alone, or the sums alone, could be a true span's. */
static bool is_row_of_totals(const LabelReader *reader, TimelineSpan span)
{
    const double rounding_s = 0.01;
    return fabs(span.start_s - reader->start_sum_s) < rounding_s &&
           fabs(span.end_s - reader->end_sum_s) < rounding_s &&
           g_regex_match_simple("tota|sum|som|gesamt|ergebnis", span.label,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool reader_add(LabelReader *reader, const char *recording, TimelineSpan span, GError **error)
{
    if (++reader->count > LABELS_MOST_SPANS)
        return fail_at(error, &reader->place, "past the limit of %d spans", LABELS_MOST_SPANS);
    GArray *spans = spans_of(reader, recording ? recording : "");
    if (reader->recordings->len > 1 && g_hash_table_contains(reader->spans, ""))
        return fail_at(error, &reader->place, "some rows name their recording and some do not");
    if (!span.label || !*span.label || span.end_s <= span.start_s)
        return true;
    if (strlen(span.label) > LABEL_LONGEST)
        return fail_at(error, &reader->place, "the label is past the limit of %d bytes",
                       LABEL_LONGEST);
    if (is_row_of_totals(reader, span))
        return fail_at(error, &reader->place, "'%s' is a row of totals, not a span; remove it",
                       span.label);
    reader->start_sum_s += span.start_s;
    reader->end_sum_s += span.end_s;
    if (reader->translate)
        span.label = reader->translate(span.label);
    span.label = g_string_chunk_insert_const(reader->texts, span.label);
    g_array_append_val(spans, span);
    return true;
}

bool reader_add_fields(LabelReader *reader, const char *recording, const char *start,
                       const char *end, const char *label, GError **error)
{
    TimelineSpan span;
    if (!reader_span(reader, start, end, false, &span, error))
        return false;
    if ((!label || !*label) && span.end_s > span.start_s)
        return fail_at(error, &reader->place, "the label is missing");
    span.label = label;
    return reader_add(reader, recording, span, error);
}

void write_split(GString *out, const Timeline *timeline, const char *recording, SpanFn *put)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    g_autoptr(GArray) runs = timeline_split(timeline, texts);
    for (size_t i = 0; i < runs->len; i++)
        put(out, recording, g_array_index(runs, TimelineSpan, i));
}

void write_time(GString *out, double seconds, const char *after)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, g_ascii_formatd(text, sizeof text, "%.6f", seconds));
    g_string_append(out, after);
}

void write_fields(GString *out, const char *recording, TimelineSpan span, const char *separator)
{
    g_autofree char *name = text_from_bytes(recording ? recording : "");
    csv_append_text(out, name);
    g_string_append(out, separator);
    write_time(out, span.start_s, separator);
    write_time(out, span.end_s, separator);
    csv_append_text(out, span.label);
}
