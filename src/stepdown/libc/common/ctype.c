/* ASCII only, as in the "C" locale. */
#include <ctype.h>

static inline int within(int c, int first, int last)
{
    return (unsigned)(c - first) <= (unsigned)(last - first);
}

int isalnum(int c) { return within(c | 0x20, 'a', 'z') || within(c, '0', '9'); }
int isalpha(int c) { return within(c | 0x20, 'a', 'z'); }
int isascii(int c) { return within(c, 0, 0x7F); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return within(c, 0, 0x1F) || c == 0x7F; }
int isdigit(int c) { return within(c, '0', '9'); }
int isgraph(int c) { return within(c, '!', '~'); }
int islower(int c) { return within(c, 'a', 'z'); }
int isprint(int c) { return within(c, ' ', '~'); }
int ispunct(int c) { return within(c, '!', '~') && !isalnum(c); }
int isspace(int c) { return c == ' ' || within(c, '\t', '\r'); }
int isupper(int c) { return within(c, 'A', 'Z'); }
int isxdigit(int c) { return within(c | 0x20, 'a', 'f') || within(c, '0', '9'); }
int tolower(int c) { return within(c, 'A', 'Z') ? c + 0x20 : c; }
int toupper(int c) { return within(c, 'a', 'z') ? c - 0x20 : c; }
