/* The names of classes. Letter case does not tell classes apart, and a joined label such as
 * "speech+music" stands for all its parts at once. Labels are UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LABEL_LONGEST = 1000 }; /* bytes */

/* The parts in canonical order: speech, music, then the rest alphabetically. A label is joined only
 * if its parts differ and each starts with a letter or digit, so "C++" and "=1+1" are one part.
 * The caller frees the result with g_strfreev. */
char **label_parts(const char *label);

/* Sorts `parts` (NULL-terminated) into canonical order and joins them; the caller frees it. */
char *label_join(const char **parts);

/* Equal for all spellings of one label; the caller frees it. */
char *label_key(const char *label);
bool label_equal(const char *a, const char *b);
bool label_holds(const char *label, const char *part);

/* The canonical order of two parts, as strcmp gives it. */
int label_compare(const char *a, const char *b);

/* Chooses one spelling for each class of a file: lower case if that occurs, and always for speech,
 * music, silence and other; else the first seen. Add every label before getting any. */
typedef struct Spellings Spellings;
Spellings *spellings_new(void);
void spellings_free(Spellings *spellings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spellings, spellings_free)

void spellings_add(Spellings *spellings, const char *label);
const char *spellings_get(Spellings *spellings, const char *label); /* owned by `spellings` */
