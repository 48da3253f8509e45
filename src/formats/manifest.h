/* Reads a table of recordings and their labels, for listing_read. */
#pragma once

#include "src/formats/listing.h"

/* Appends the rows in their order, with labels as they are spelt. */
bool manifest_read(const char *path, Listing *listing, Progress *progress, GError **error);
