#include "src/inspect/ballot.h"

Depth ballot_depth(const Model *model)
{
    return (Depth){model->spec.settings.of[SETTING_SRR], SIZE_MAX};
}

Dictionary *ballot_dictionary(const Model *model, int truth)
{
    if (model->own_dictionary)
        return dictionary_of_class(model->dictionary, truth);
    g_autoptr(GVariant) packed = g_variant_ref_sink(dictionary_pack(model->dictionary));
    return dictionary_unpack(packed);
}

/* Short frames are cut from spans that lie end to end, from the first frame on. */
static Place span_of(const FeatureSpec *spec, const GArray *places, size_t row)
{
    const Place place = g_array_index(places, Place, row);
    if (!feature_spec_traits(spec).short_frames)
        return place;
    const Place last = g_array_index(places, Place, places->len - 1);
    const int frame = settings_int(&spec->settings, SETTING_FRAME);
    const int frames = settings_int(&spec->settings, SETTING_SPAN) / frame;
    const int64_t start = g_array_index(places, Place, row - row % (size_t)frames).start;
    return (Place){start, (int32_t)MIN(frames * frame, last.start + last.length - start), 0};
}

static void add_book(void *data, const char *name, const float *samples, size_t count, Book book)
{
    Ballot *ballot = data;
    g_autoptr(Tape) tape = tape_of_samples(samples, count, ballot->tape->rate);
    const Exhibit exhibit = {name, breakdown_of_book(tape, DEFAULT_WINDOWS, book)};
    g_array_append_val(ballot->books, exhibit);
}

Ballot *ballot_new(const Model *model, const Tape *tape, const GArray *places, size_t row,
                   Task *task, GError **error)
{
    const FeatureSpec *spec = &model->spec;
    const Place span = span_of(spec, places, row);
    g_autoptr(GArray) read =
        tape_read(tape, (size_t)span.start, (size_t)span.length, task->progress, error);
    if (!read)
        return NULL;
    if (!read->len || (int)read->len > settings_int(&spec->settings, SETTING_SPAN)) {
        fail_input(error, "%s: has changed since it was tested", tape->clip.source.path);
        return NULL;
    }
    g_autoptr(Analyser) analyser = analyser_new(&spec->settings, NULL);
    g_autoptr(Frame) frame = frame_take(analyser, (void *)read->data, read->len, task);
    size_t count;
    const float *samples = frame_samples(frame, &count);
    Ballot *ballot = g_new(Ballot, 1);
    *ballot = (Ballot){span.start, tape_of_samples(samples, count, tape->rate),
                       g_array_new(false, false, sizeof(Exhibit)), false};
    for (int i = 0; i < spec->count; i++)
        if (spec->parts[i].set && spec->parts[i].set->own_books)
            spec->parts[i].set->own_books(frame, add_book, ballot);
    const bool plain = feature_spec_traits(spec).uses_book;
    ballot->used = plain || ballot->books->len;
    if (plain || !ballot->used)
        add_book(ballot, NULL, samples, count, frame_book(frame, ballot_depth(model)));
    return ballot;
}

void ballot_free(Ballot *ballot)
{
    if (!ballot)
        return;
    for (guint i = 0; i < ballot->books->len; i++)
        breakdown_unref(g_array_index(ballot->books, Exhibit, i).breakdown);
    g_array_unref(ballot->books);
    tape_unref(ballot->tape);
    g_free(ballot);
}
