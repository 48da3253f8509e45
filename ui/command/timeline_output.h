/* The ways in which `segment` and `timeline export` hand timelines over: as a table, as one label
 * file, as a folder of them, and as pieces of audio. */
#pragma once

#include "db/timelines.h"
#include "ui/command/call.h"

#define LABEL_FORMAT_CHOICES "csv,audacity,textgrid,rttm,dcase,lab,ina,muspeak"

extern const Option delivery_options[];

/* The caller's choices, checked before any work. Its texts belong to the call. */
typedef struct {
    Call *call;
    const char *format, *extension; /* of label files; NULL for a table */
    const char *folder, *cuts;      /* or NULL */
    const char *const *only;
    const char *base; /* the paths of recordings are mirrored from this folder down */
} Delivery;

bool delivery_begin(Call *call, Delivery *delivery, GError **error);

/* Tell it of every recording's path, or of a folder above it, before the first is delivered. */
void delivery_expect(Delivery *delivery, const char *path);

/* Writes what one recording has to itself. May be called from any thread. */
bool delivery_one(const Delivery *delivery, const StoredTimeline *stored, Task *task,
                  GError **error);

/* The same for several, in parallel. */
bool delivery_each(const Delivery *delivery, StoredTimeline *const *stored, size_t count,
                   GError **error);

/* Shows or writes them together. The figure needs the outline of a timeline that is alone. */
bool delivery_all(const Delivery *delivery, StoredTimeline *const *stored, size_t count,
                  GError **error);

enum { SPANS_WITH_STATE = 1, SPANS_ROUNDED = 2 };

/* file, start, end, label, confidence, and state if that is asked for or any span is reviewed */
Table *spans_table(StoredTimeline *const *stored, size_t count, unsigned flags);
unsigned call_spans_flags(const Call *call); /* rounded, if a person will read them */
