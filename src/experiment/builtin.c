#include "src/experiment/builtin.h"

/* The assembler finds the file on the include path. */
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        "builtin_bytes:\n"
        ".incbin \"models/builtin.model\"\n"
        "builtin_end:\n"
        ".balign 4\n"
        "builtin_size:\n"
        ".int builtin_end - builtin_bytes\n"
        ".popsection");

extern const uint8_t builtin_bytes[] G_GNUC_INTERNAL;
extern const uint32_t builtin_size G_GNUC_INTERNAL;

Model *model_builtin(GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(builtin_bytes, builtin_size);
    return model_from_bytes(bytes, "the built-in model", error);
}
