#include "ui/command/signing.h"

#include "src/base/path.h"

#include <fcntl.h>
#include <unistd.h>

enum { KEY_BYTES = 32 };

static bool names_file(const Invocation *invocation, const char *option)
{
    return invocation_has(invocation, option) &&
           !g_str_equal(invocation_text(invocation, option), "-");
}

const char *invocation_written_option(const Invocation *invocation)
{
    if (names_file(invocation, "output"))
        return "output";
    g_autoptr(GArray) options = command_options(invocation->command);
    for (size_t i = 0; i < options->len; i++) {
        const Option option = g_array_index(options, Option, i);
        if (option.kind == VALUE_OUTPUT && invocation_has(invocation, option.name))
            return option.name;
    }
    return NULL;
}

/* Processes that make a key at once each append theirs, and all read the first. */
GBytes *signing_key(void)
{
    g_autofree char *path = path_of_state("key"), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    const int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    unsigned char key[KEY_BYTES];
    const bool known =
        pread(file, key, KEY_BYTES, 0) == KEY_BYTES ||
        (getentropy(key, KEY_BYTES) == 0 && write(file, key, KEY_BYTES) == KEY_BYTES &&
         pread(file, key, KEY_BYTES, 0) == KEY_BYTES);
    close(file);
    return known ? g_bytes_new(key, KEY_BYTES) : NULL;
}
