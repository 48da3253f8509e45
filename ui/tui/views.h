/* The ways into each view. Each returns at once, with a view for bench_open that loads what it
 * needs by itself. Arguments are copied. */
#pragma once

#include "src/audio/clip.h"
#include "src/sparse/pursuit.h"
#include "ui/command/command.h"
#include "ui/tui/view.h"

/* The roots of the tabs. */
View *datasets_view_new(Bench *bench);
View *jobs_view_new(Bench *bench);
View *results_view_new(Bench *bench);
View *dictionaries_view_new(Bench *bench);
View *atoms_root_view_new(Bench *bench);
View *timelines_view_new(Bench *bench);

View *dataset_view_new(Bench *bench, const char *name);
View *result_view_new(Bench *bench, int64_t id);
View *dictionary_view_new(Bench *bench, const char *name);
View *timeline_view_new(Bench *bench, int64_t id);

/* Zeros ask for the defaults of `decompose`. */
typedef struct {
    Clip clip; /* with its paths */
    const char *title;
    int rate;
    Windows windows;
    Depth depth;
    bool exact;

    /* With a result, the view shows the frames, books and votes that this row's classifier saw. */
    int64_t result; /* or 0 */
    size_t row;
    int fold, truth;
} AtomsRequest;

View *atoms_view_new(Bench *bench, const AtomsRequest *request);

/* `line` is an `inspect` command. NULL, after a complaint, if it is wrong. */
View *atoms_view_of_line(Bench *bench, const char *line);

/* A form for the command that `line` starts, such as "learn" or "evaluate radio --snr clean,0",
 * with those values filled in. NULL, after a complaint, if it names no command. */
View *form_view_new(Bench *bench, const char *line);

/* The list of experiments, whose forms start with `dataset` (or NULL) filled in. */
View *experiments_view_new(Bench *bench, const char *dataset);

/* A file browser that leads to the form of `dataset add`. */
View *dataset_browser_new(Bench *bench);

/* A file browser. It closes, and gives the absolute path of the audio file chosen to `chosen`. */
View *audio_browser_new(Bench *bench, void (*chosen)(Bench *bench, const char *path));
