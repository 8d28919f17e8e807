#ifndef _WCHAR_H
#define _WCHAR_H

#include <stddef.h>

size_t wcslen(const wchar_t *text);

#endif
