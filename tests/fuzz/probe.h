/* Each probe gives any bytes to one reader, and aborts unless it either refuses them with a message
 * or returns something sound. They write the file "input…" in the working folder, and return
 * whether it was accepted. libFuzzer and the seeded tests share them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef bool Probe(const void *bytes, size_t size);
Probe probe_labels, probe_manifest, probe_npy, probe_model, probe_session;
