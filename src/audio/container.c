#include "src/audio/container.h"

#include "src/base/pack.h"

#include <string.h>

enum {
    MOST_CHUNKS = 1000,
    MOST_PADDING = 65536,
    WAV_MPEG = 0x50,
    WAV_MP3 = 0x55,
    OGG_HEADER = 27,
    OGG_LONGEST_PAGE = OGG_HEADER + 255 + 255 * 255,
    OGG_LAST_PAGE = 4,
};

static bool has_tag(const unsigned char *bytes, const char *tag)
{
    return memcmp(bytes, tag, strlen(tag)) == 0;
}

bool container_has_mpeg_frame(Input *input, int64_t offset)
{
    unsigned char header[3];
    if (!input_peek(input, offset, header, sizeof header))
        return false;
    const int version = header[1] >> 3 & 3, layer = header[1] >> 1 & 3;
    const int bitrate = header[2] >> 4, rate = header[2] >> 2 & 3;
    return header[0] == 0xff && header[1] >= 0xe0 && version != 1 && layer != 0 && bitrate != 15 &&
           rate != 3;
}

static Container examine_mpeg(Input *input)
{
    int64_t offset = 0;
    unsigned char tag[10];
    for (int i = 0; i < MOST_CHUNKS && input_peek(input, offset, tag, 10) && has_tag(tag, "ID3");
         i++) {
        const int footer = tag[5] & 0x10 ? 10 : 0;
        offset +=
            10 + footer +
            ((tag[6] & 127) << 21 | (tag[7] & 127) << 14 | (tag[8] & 127) << 7 | (tag[9] & 127));
    }
    for (int i = 0; i < MOST_PADDING && input_peek(input, offset, tag, 1) && tag[0] == 0; i++)
        offset++;
    if (!container_has_mpeg_frame(input, offset))
        return (Container){0};
    return (Container){.kind = CONTAINER_MPEG, .data_start = offset};
}

static bool has_chunk(Input *input, int64_t offset, bool big_endian)
{
    unsigned char chunk[8];
    if (!input_peek(input, offset, chunk, sizeof chunk))
        return false;
    for (int i = 0; i < 4; i++)
        if (!g_ascii_isalnum(chunk[i]) && chunk[i] != ' ')
            return false;
    return (int64_t)unpack_unsigned(chunk + 4, 4, big_endian) <= input->size - offset - 8;
}

/* Programs that cannot seek back leave 0, or about the largest signed or unsigned length. */
static bool is_placeholder(uint64_t length)
{
    return length == 0 || (length >= 0x7fff0000 && length <= 0x80000000) ||
           (length >= 0xffff0000 && length <= 0xffffffff) || length >= INT64_MAX;
}

static Container examine_wav_data(Input *input, int64_t start, uint64_t length, bool big_endian)
{
    const uint64_t present = input->size - start;
    const bool true_length =
        length == present ||
        (length < present && has_chunk(input, start + (int64_t)(length + length % 2), big_endian));
    if (is_placeholder(length) && !true_length)
        return (Container){.kind = CONTAINER_ENDLESS_WAV, .data_start = start};
    return (Container){.cut_short = length > present};
}

static Container examine_wav(Input *input, bool big_endian)
{
    unsigned char chunk[8], field[8];
    uint64_t encoding = 0, long_length = UINT32_MAX;
    int64_t offset = 12;
    for (int i = 0; i < MOST_CHUNKS && input_peek(input, offset, chunk, sizeof chunk); i++) {
        const uint64_t length = unpack_unsigned(chunk + 4, 4, big_endian);
        offset += 8;
        if (has_tag(chunk, "fmt ") && input_peek(input, offset, field, 2))
            encoding = unpack_unsigned(field, 2, big_endian);
        else if (has_tag(chunk, "ds64") && input_peek(input, offset + 8, field, 8))
            long_length = unpack_unsigned(field, 8, big_endian);
        else if (has_tag(chunk, "data") && (encoding == WAV_MP3 || encoding == WAV_MPEG))
            return (Container){.kind = CONTAINER_MPEG, .data_start = offset};
        else if (has_tag(chunk, "data"))
            return examine_wav_data(input, offset, length == UINT32_MAX ? long_length : length,
                                    big_endian);
        offset += (int64_t)(length + length % 2);
    }
    return (Container){0};
}

/* A Wave64 or AIFF file states its whole length, and an AU file that of its samples. Either may
 * lack it. */
static Container examine_length(const Input *input, uint64_t start, uint64_t length)
{
    /* Many writers count a last byte of padding that they leave out. */
    return (Container){.cut_short =
                           !is_placeholder(length) && start + length > (uint64_t)input->size + 1};
}

static bool is_whole_page(const unsigned char *page, size_t present)
{
    const size_t segments = page[OGG_HEADER - 1];
    size_t length = OGG_HEADER + segments;
    for (size_t i = 0; i < segments && length <= present; i++)
        length += page[OGG_HEADER + i];
    return length <= present;
}

/* The last page tells whether the stream was finished, and whether it is the one that began. */
static Container examine_ogg(Input *input, const unsigned char *first_page)
{
    const size_t size = MIN(input->size, OGG_LONGEST_PAGE);
    g_autofree unsigned char *tail = g_malloc(size);
    if (size >= OGG_HEADER && input_peek(input, input->size - (int64_t)size, tail, size))
        for (const unsigned char *page = tail + size - OGG_HEADER + 1;
             (page = memrchr(tail, 'O', page - tail));)
            if (has_tag(page, "OggS") && page[4] == 0)
                return (Container){.kind = memcmp(page + 14, first_page + 14, 4) != 0
                                               ? CONTAINER_OGG_CHAIN
                                               : CONTAINER_OGG,
                                   .cut_short = !is_whole_page(page, tail + size - page) ||
                                                !(page[5] & OGG_LAST_PAGE)};
    return (Container){.kind = CONTAINER_OGG, .cut_short = true};
}

Container container_examine(Input *input)
{
    unsigned char head[24];
    if (!input_peek(input, 0, head, sizeof head))
        return (Container){0};
    if (has_tag(head + 8, "WAVE"))
        return examine_wav(input, has_tag(head, "RIFX"));
    if (has_tag(head, "OggS"))
        return examine_ogg(input, head);
    if (has_tag(head, "riff"))
        return examine_length(input, 0, unpack_unsigned(head + 16, 8, false));
    if (has_tag(head, "FORM"))
        return examine_length(input, 0, unpack_unsigned(head + 4, 4, true));
    if (has_tag(head, ".snd"))
        return examine_length(input, unpack_unsigned(head + 4, 4, true),
                              unpack_unsigned(head + 8, 4, true));
    return examine_mpeg(input);
}
