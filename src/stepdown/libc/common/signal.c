/* Only raise sends a signal, which is all that C99 asks for. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { STATUS_SIGNALLED = 128 }; /* a shell adds the signal's number to it */

static __signal_handler handlers[SIGTERM + 1];

static inline int is_known(int number)
{
    if (number < 1 || number > SIGTERM)
        errno = EINVAL;
    return number >= 1 && number <= SIGTERM;
}

__signal_handler signal(int number, __signal_handler handler)
{
    __signal_handler old;

    if (!is_known(number))
        return SIG_ERR;
    old = handlers[number];
    handlers[number] = handler;
    return old;
}

int raise(int number)
{
    if (!is_known(number))
        return -1;
    if (handlers[number] == SIG_DFL)
        _Exit(STATUS_SIGNALLED + number);
    if (handlers[number] != SIG_IGN)
        handlers[number](number);
    return 0;
}
