#ifndef _UNISTD_H
#define _UNISTD_H

#include <getopt.h>
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

ssize_t read(int descriptor, void *to, size_t size);
ssize_t write(int descriptor, const void *from, size_t size);
off_t lseek(int descriptor, off_t offset, int whence);
int close(int descriptor);
int unlink(const char *path);
unsigned sleep(unsigned seconds);
int usleep(unsigned long microseconds);
_Noreturn void _exit(int status);

#endif
