#ifndef _SETJMP_H
#define _SETJMP_H

#ifndef __mips__
#error <setjmp.h> is available only on MIPS
#endif

typedef long long jmp_buf[12];

int setjmp(jmp_buf place);
_Noreturn void longjmp(jmp_buf place, int value);

#endif
