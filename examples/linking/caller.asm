. Calls a routine in another control section: stepdown run caller.asm twice.asm
CALLER  START   0
        EXTREF  TWICE
FIRST   STL     RETADR
        LDA     #33
        +JSUB   TWICE
        WD      #1
        LDA     #5
        +JSUB   TWICE
        WD      #1
        J       @RETADR
RETADR  RESW    1
        END     FIRST
