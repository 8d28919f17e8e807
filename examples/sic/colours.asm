. In the SicTools dialect: show all 256 colours on the graphic screen, and a title on the text screen.
colors  START   0
first   CLEAR   X
paint   RMO     X,A             . the row gives the colour's high half, the column its low half
        SHIFTR  A,4
        AND     #0xF0
        STA     high
        RMO     X,A
        SHIFTR  A,2
        AND     #0x0F
        OR      high
       +STCH    pixels,X
       +TIX     #count
        JLT     paint

        CLEAR   X
write   LDCH    title,X
       +STCH    text,X
        WD      #1
        TIX     #length
        JLT     write
halt    J       halt

pixels  EQU     0xA000
text    EQU     0xB800
count   EQU     64 * 64
high    RESW    1
title   BYTE    C"256 colours\n"
last    EQU     *
length  EQU     last - title
        END     first
