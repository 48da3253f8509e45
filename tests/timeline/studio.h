/* Programmes whose content is known, and a model to label them. */
#pragma once

#include "tests/support/program.h"

#define MODEL "--model ./small.model"

/* Once in a process: small.model, which knows speech, music, speech+music and other, from the
 * folder `corpus`. */
void studio_prepare(void);

/* `script` is like "speech:3.3 silence:2 music:4". Besides the model's classes it knows `silence`,
 * which is digital, `room`, a faint hiss, and `whistle`. */
void studio_write(const char *path, const char *script, uint64_t seed, double gain);

/* Asserts that the table of spans is that script, without gaps and with each boundary within
 * `tolerance_s`. */
void assert_follows(const Table *spans, const char *script, double tolerance_s);

/* What the command prints; it must succeed. The caller frees it. */
char *output_of(const char *arguments);
