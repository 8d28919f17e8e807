/* There is only the "C" locale. */
#include <locale.h>
#include <string.h>

char *setlocale(int category, const char *name)
{
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}
