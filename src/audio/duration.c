#include "src/audio/duration.h"

#include "src/audio/decoder.h"

#include <sys/stat.h>

/* Starting ffmpeg costs as much as decoding minutes of audio, so small files are not worth it. */
enum { USUAL_BYTES_PER_SECOND = 16000, LEAST_BYTES_FOR_FFMPEG = 16 << 20 };

static double stated_seconds(Input *input, int track)
{
    Decoder *decoder = input->size >= LEAST_BYTES_FOR_FFMPEG ? decoder_open(input, track, NULL)
                                                             : decoder_open_with_library(input);
    if (!decoder)
        return 0;
    const double seconds = decoder->rate > 0 ? decoder->expected_frames / decoder->rate : 0;
    decoder->free(decoder);
    return seconds;
}

double source_guess_whole_seconds(const Source *source)
{
    struct stat status;
    if (stat(source->path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    g_autoptr(Progress) unheard = progress_new(NULL, NULL);
    g_autoptr(Input) input = input_open(source->path, unheard, NULL);
    const double seconds = input ? stated_seconds(input, source->track) : 0;
    return seconds > 0 ? seconds : (double)status.st_size / USUAL_BYTES_PER_SECOND;
}
