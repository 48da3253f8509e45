/* What has to be known of a file before a decoder sees it: the cases that libsndfile would read
 * only in part, and without a word. */
#pragma once

#include "src/audio/input.h"

typedef enum {
    CONTAINER_OTHER,
    CONTAINER_MPEG,        /* MPEG audio frames from `data_start` */
    CONTAINER_ENDLESS_WAV, /* its header was never finished; samples from `data_start` to the end */
    CONTAINER_OGG,
    CONTAINER_OGG_CHAIN, /* several streams, one after another or side by side */
} ContainerKind;

typedef struct {
    ContainerKind kind;
    int64_t data_start;
    bool cut_short; /* false also where that cannot be told */
} Container;

Container container_examine(Input *input);

bool container_has_mpeg_frame(Input *input, int64_t offset);
