/* The bytes of a recording, buffered and always seekable: a pipe is first copied to an unlinked
 * temporary file. Standard input is then replaced by its copy, so that it can be read again. */
#pragma once

#include "src/base/progress.h"

#include <stdint.h>

typedef struct {
    char *name; /* for messages */
    Progress *progress;
    int file;
    int64_t origin, size; /* the part of the file that is seen */
    int64_t position;     /* from `origin` */
    int failure;          /* the errno of a read that failed; decoders take it for the end */
    int64_t buffer_start; /* in the file */
    size_t buffered;
    unsigned char buffer[16384];
} Input;

Input *input_open(const char *path, Progress *progress, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

size_t input_read(Input *input, void *bytes, size_t size);
int64_t input_seek(Input *input, int64_t offset, int whence);

/* Whether all `size` bytes at `offset` could be read. The position stays. */
bool input_peek(Input *input, int64_t offset, void *bytes, size_t size);

/* Hides all before `origin`, counted from the start of the file, and rewinds. */
void input_start_at(Input *input, int64_t origin);

/* Fails if a read did, or if the work is cancelled. */
bool input_check(const Input *input, GError **error);

/* Reads from a pipe, and still notices a cancel: 0 at the end, −1 with an error. */
ssize_t input_read_pipe(const Input *input, int pipe, void *bytes, size_t size, GError **error);

/* The descriptor of a new file with no name, or −1. */
int input_scratch_file(const Input *input, GError **error);
