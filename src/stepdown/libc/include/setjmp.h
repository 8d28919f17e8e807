#ifndef _SETJMP_H
#define _SETJMP_H

#ifdef __mips__
typedef long long jmp_buf[12];
#else
typedef int jmp_buf[3];
#endif

int setjmp(jmp_buf place);
_Noreturn void longjmp(jmp_buf place, int value);

#endif
