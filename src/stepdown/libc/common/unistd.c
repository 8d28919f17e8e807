/* POSIX's unbuffered files. The flags of <fcntl.h> are those of the primitives. */
#include <fcntl.h>
#include <unistd.h>

#include "primitives.h"

int open(const char *path, int flags, ...) { return or_errno(__open(path, flags)); }
int creat(const char *path, mode_t mode) { return or_errno(__open(path, O_WRONLY | O_CREAT | O_TRUNC)); }
int close(int descriptor) { return or_errno(__close(descriptor)); }
int unlink(const char *path) { return or_errno(__remove(path)); }
off_t lseek(int descriptor, off_t offset, int whence) { return or_errno(__seek(descriptor, offset, whence)); }
ssize_t write(int descriptor, const void *from, size_t size) { return or_errno(__write(descriptor, from, size)); }
void _exit(int status) { _Exit(status); }

/* Where the keyboard gives a character at a time, gather a line as a terminal would. */
ssize_t read(int descriptor, void *to, size_t size)
{
    char *text = to;
    int count = __read(descriptor, text, size), total = count;

    while (descriptor == STDIN_FILENO && count == 1 && total < size && text[total - 1] != '\n')
        if ((count = __read(descriptor, text + total, size - total)) > 0)
            total += count;
    return or_errno(total);
}

unsigned sleep(unsigned seconds)
{
    __sleep(seconds, 0);
    return 0;
}

int usleep(unsigned long microseconds)
{
    return or_errno(__sleep(microseconds / 1000000, microseconds % 1000000 * 1000));
}
