#ifndef _ERRNO_H
#define _ERRNO_H

extern int errno;

/* Linux's numbers, on every target. */
#define EPERM 1
#define ENOENT 2
#define EIO 5
#define EBADF 9
#define ENOMEM 12
#define EACCES 13
#define EEXIST 17
#define EISDIR 21
#define EINVAL 22
#define EMFILE 24
#define ENOSPC 28
#define ESPIPE 29
#define EDOM 33
#define ERANGE 34
#define EILSEQ 88
#define ENOSYS 89

#endif
