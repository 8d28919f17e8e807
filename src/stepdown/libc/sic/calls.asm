. dialect: book
. The instructions that C cannot write. The console is devices 00 and 01.
        EXTDEF  __put_console,__service,__get_console,_Exit,__no_room_for_array

. void __put_console(int c)
__put_console:
        TD      #1
        JEQ     __put_console
        LDA     (B)+0
        WD      #1
        RSUB

. int __get_console(void). RD gives 0 at the end of input, which C knows as -1.
__get_console:
        TD      #0
        JEQ     __get_console
        CLEAR   A
        RD      #0
        COMP    #0
        JGT     done
        SUB     #1
done:   RSUB

_Exit:  LDA     (B)+0
        SVC     15

. int __service(int number, ...)
__service:
        SVC     7
        RSUB

__no_room_for_array:
        SVC     8
        END
