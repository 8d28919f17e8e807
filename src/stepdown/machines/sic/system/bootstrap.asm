. The bootstrap loader. It reads an object program from device F1, stores the bytes
. of each T record, and jumps to the address in the E record. It uses only what plain
. SIC has, and is put at the top of memory.
. dialect: book
BOOT    START   0
RESET   STL     SAVEL           THE PROGRAM WILL RETURN TO THE SYSTEM
RECORD  JSUB    GETCH           A RECORD'S FIRST CHARACTER SAYS WHAT IT IS
        COMP    CHARE
        JEQ     ENTER
        COMP    CHART
        JEQ     TEXT
SKIP    JSUB    GETCH           ANY OTHER IS PASSED OVER
        COMP    NEWLIN
        JEQ     RECORD
        J       SKIP
.
TEXT    LDA     SIX
        JSUB    GETHEX
        STA     ADDRES
        LDA     TWO
        JSUB    GETHEX          THE NUMBER OF BYTES
        ADD     ADDRES
        STA     LIMIT
NEXT    LDA     TWO
        JSUB    GETHEX
        LDX     ADDRES
        STCH    0,X
        TIX     LIMIT
        STX     ADDRES
        JLT     NEXT
        J       SKIP
.
ENTER   LDA     SIX
        JSUB    GETHEX
        STA     ADDRES
        LDX     ADDRES
        LDL     SAVEL
        COMP    LASTSI          CAN AN INSTRUCTION HOLD THE ADDRESS?
        JGT     FAR
        ADD     JUMP            YES: PUT IT IN THE JUMP, SO THAT X CAN BE 0
        STA     JUMP
        LDX     ZERO
        LDA     ZERO
        COMP    ZERO
JUMP    BYTE    X'3C0000'       J 0, UNTIL IT IS PATCHED
FAR     LDA     ZERO
        J       0,X
.
. A = the number that the next A hexadecimal digits spell
GETHEX  STL     HEXRET
        STA     DIGITS
        LDX     ZERO
        STX     VALUE
DIGIT   LDA     VALUE
        MUL     RADIX
        STA     VALUE
        JSUB    GETCH
        SUB     CHAR0
        COMP    TEN
        JLT     ADDIN
        SUB     SEVEN           THE LETTERS COME 7 AFTER THE DIGITS
ADDIN   ADD     VALUE
        STA     VALUE
        TIX     DIGITS
        JLT     DIGIT
        LDL     HEXRET
        RSUB
.
. A = the next character
GETCH   TD      INPUT
        JEQ     GETCH
        LDA     ZERO
        RD      INPUT
        RSUB
.
INPUT   BYTE    X'F1'
ZERO    WORD    0
TWO     WORD    2
SIX     WORD    6
SEVEN   WORD    7
TEN     WORD    10
NEWLIN  WORD    10
RADIX   WORD    16
CHAR0   WORD    48
CHARE   WORD    69
CHART   WORD    84
LASTSI  WORD    32767
SAVEL   RESW    1
HEXRET  RESW    1
ADDRES  RESW    1
LIMIT   RESW    1
DIGITS  RESW    1
VALUE   RESW    1
        END     RESET
