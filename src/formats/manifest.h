/* Reads a table of recordings and their labels, for listing_read. */
#pragma once

#include "src/formats/listing.h"
#include "src/formats/timeline.h"

/* Appends the rows in their order, with labels as they are spelt. `label`, unless NULL, replaces
 * them, and must live as long as the listing. */
bool manifest_read(const char *path, const char *label, Listing *listing, Progress *progress,
                   GError **error);

/* Appends `entry` once for each span of its recording, which is their group unless it has one. */
void manifest_add_spans(Listing *listing, ListingEntry entry, const Timeline *timeline);
