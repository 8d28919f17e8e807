/* exit reaches the handlers and the open files through pointers, so that it does not link them. */
#include <stdlib.h>
#include <string.h>

enum { MAX_HANDLERS = 32, STATUS_ABORTED = 134 /* what a shell shows for SIGABRT */ };

void (*__run_exit_handlers)(void);
void (*__flush_files)(void);
char **environ;

static void (*handlers[MAX_HANDLERS])(void);
static int handler_count;

static void run_handlers(void)
{
    while (handler_count > 0)
        handlers[--handler_count]();
}

int atexit(void (*handler)(void))
{
    if (handler_count == MAX_HANDLERS)
        return -1;
    handlers[handler_count++] = handler;
    __run_exit_handlers = run_handlers;
    return 0;
}

void exit(int status)
{
    if (__run_exit_handlers)
        __run_exit_handlers();
    if (__flush_files)
        __flush_files();
    _Exit(status);
}

void abort(void) { _Exit(STATUS_ABORTED); }

char *getenv(const char *name)
{
    size_t length = strlen(name);

    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* There is no shell. */
int system(const char *command) { return command ? -1 : 0; }
