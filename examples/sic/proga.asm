. Three modules with the sizes, lists and REF4 of the book's linking loader example. Each works out
. ENDA-LISTA+LISTC from what it knows, and leaves the rest to the loader. All three come to 004126.
. stepdown run proga.asm progb.asm progc.asm --load-address 0x4000
PROGA   START   0
        EXTDEF  LISTA,ENDA
        EXTREF  LISTC,ENDB,ENDC,PROGB
        LDA     REF4
       +JSUB    PROGB
       +LDA     ENDB            THE OTHER MODULES' REF4
       +JSUB    PROGB
       +LDA     ENDC
       +JSUB    PROGB
        J       *
        RESB    64-(*-PROGA)
LISTA   RESB    20
ENDA    EQU     *
REF4    WORD    ENDA-LISTA+LISTC
        RESW    4
        END     PROGA
