/* The workspace that the tests of the screen look at. */
#pragma once

#include "tests/support/program.h"
#include "tests/support/terminal.h"

#define WIDE_NAME "été 뉴스.wav"

/* Once in a process, makes ./atomscope.db with
 *   - the dataset `set`: 4 clips of music and 5 of speech, of which WIDE_NAME is really music;
 *   - result 1: sar+scc and mfcc, clean, at 0 dB and on noise alone;
 *   - result 2: sar at two depths. */
void scene_prepare(void);

/* The workbench, started by `line` and showing that dataset. */
Terminal *scene_open(int width, int height, const char *line);
