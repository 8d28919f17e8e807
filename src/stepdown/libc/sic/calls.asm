. dialect: book
. The instructions that C cannot write. The console is devices 00, 01 and 02.
        EXTDEF  __put_console,__put_device,__get_console,_Exit,__no_room_for_array

. void __put_console(int c)
__put_console:
        TD      #1
        JEQ     __put_console
        LDA     (B)+0
        WD      #1
        RSUB

. void __put_device(int c, int device). A device's number is one byte, the last of its word.
__put_device:
        TD      (B)+5
        JEQ     __put_device
        LDA     (B)+0
        WD      (B)+5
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

__no_room_for_array:
        SVC     8
        END
