#ifndef _STDIO_H
#define _STDIO_H

#include <stddef.h>

typedef struct __file FILE;
typedef long fpos_t;
typedef __PTRDIFF_TYPE__ ssize_t;

#define EOF (-1)
#define BUFSIZ (64 * __SIZEOF_INT__ * __SIZEOF_INT__)
#define FILENAME_MAX 256
#define FOPEN_MAX 16
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

extern FILE *const stdin;
extern FILE *const stdout;
extern FILE *const stderr;

int printf(const char *format, ...);
int fprintf(FILE *stream, const char *format, ...);
int sprintf(char *to, const char *format, ...);
int snprintf(char *to, size_t size, const char *format, ...);
int vprintf(const char *format, char *arguments);
int vfprintf(FILE *stream, const char *format, char *arguments);
int vsprintf(char *to, const char *format, char *arguments);
int vsnprintf(char *to, size_t size, const char *format, char *arguments);

int scanf(const char *format, ...);
int fscanf(FILE *stream, const char *format, ...);
int sscanf(const char *text, const char *format, ...);
int vscanf(const char *format, char *arguments);
int vfscanf(FILE *stream, const char *format, char *arguments);
int vsscanf(const char *text, const char *format, char *arguments);

int putchar(int c);
int putc(int c, FILE *stream);
int fputc(int c, FILE *stream);
int puts(const char *text);
int fputs(const char *text, FILE *stream);
size_t fwrite(const void *items, size_t size, size_t count, FILE *stream);
void perror(const char *prefix);

int getchar(void);
int getc(FILE *stream);
int fgetc(FILE *stream);
int ungetc(int c, FILE *stream);
char *gets(char *line);
char *fgets(char *line, int size, FILE *stream);
ssize_t getline(char **line, size_t *room, FILE *stream);
size_t fread(void *items, size_t size, size_t count, FILE *stream);

FILE *fopen(const char *path, const char *mode);
FILE *freopen(const char *path, const char *mode, FILE *stream);
FILE *tmpfile(void);
int fclose(FILE *stream);
int fflush(FILE *stream);
int fseek(FILE *stream, long offset, int whence);
long ftell(FILE *stream);
int fgetpos(FILE *stream, fpos_t *position);
int fsetpos(FILE *stream, const fpos_t *position);
void rewind(FILE *stream);
int feof(FILE *stream);
int ferror(FILE *stream);
void clearerr(FILE *stream);
void setbuf(FILE *stream, char *buffer);
int setvbuf(FILE *stream, char *buffer, int mode, size_t size);
int fileno(FILE *stream);
int remove(const char *path);
int rename(const char *from, const char *to);

#endif
