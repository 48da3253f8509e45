/* libFuzzer's entry, compiled once for each reader with PROBE defined. */
#include "tests/fuzz/probe.h"

#include <stdint.h>

#ifndef PROBE
#define PROBE probe_labels
#endif

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    PROBE(bytes, size);
    return 0;
}
