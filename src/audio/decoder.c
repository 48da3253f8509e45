#include "src/audio/decoder.h"

#include "src/audio/samples.h"
#include "src/audio/stream.h"

Decoder *decoder_open_with_library(Input *input)
{
    input_start_at(input, 0);
    const Container container = container_examine(input);
    if (container.kind == CONTAINER_OGG_CHAIN)
        return NULL;
    return container.kind == CONTAINER_MPEG ? decoder_open_mpeg(input, container)
                                            : decoder_open_sndfile(input, container);
}

static bool check_limits(const Decoder *decoder, GError **error)
{
    if (decoder->channels < 1 || decoder->channels > AUDIO_MOST_CHANNELS)
        return fail_input(error, "%s: has %d channels; the limit is %d", decoder->input->name,
                          decoder->channels, AUDIO_MOST_CHANNELS);
    if (decoder->rate < AUDIO_LOWEST_RATE || decoder->rate > AUDIO_HIGHEST_RATE)
        return fail_input(error, "%s: its sample rate of %d Hz is outside the limits, %d to %d Hz",
                          decoder->input->name, decoder->rate, AUDIO_LOWEST_RATE,
                          AUDIO_HIGHEST_RATE);
    return true;
}

Decoder *decoder_open(Input *input, int track, GError **error)
{
    Decoder *decoder = track <= 1 ? decoder_open_with_library(input) : NULL;
    if (!decoder && input_check(input, error))
        decoder = decoder_open_ffmpeg(input, MAX(track, 1), error);
    if (decoder && !check_limits(decoder, error)) {
        decoder->free(decoder);
        return NULL;
    }
    return decoder;
}

ssize_t decoder_read(Decoder *decoder, float *frames, size_t count, GError **error)
{
    size_t done = 0;
    for (ssize_t got = 1; got && done < count; done += got) {
        got = decoder->read(decoder, frames + done * decoder->channels, count - done, error);
        if (got < 0 || !input_check(decoder->input, error))
            return -1;
    }
    if (!sample_kernels()->in_range(frames, done * decoder->channels)) {
        fail_input(error, "%s: holds samples that are NaN, infinite or absurdly large",
                   decoder->input->name);
        return -1;
    }
    return (ssize_t)done;
}
