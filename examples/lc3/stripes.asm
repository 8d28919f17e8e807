; Fills PennSim's screen with bands of colour.
;     stepdown run stripes.asm --set video=true
        .ORIG x3000
        LD R1, VIDEO
        LD R2, ROWS
        AND R0, R0, #0
ROW     LD R3, COLUMNS
PIXEL   STR R0, R1, #0
        ADD R1, R1, #1
        ADD R3, R3, #-1
        BRp PIXEL
        LD R3, SHADE
        ADD R0, R0, R3
        ADD R2, R2, #-1
        BRp ROW
        HALT
VIDEO   .FILL xC000
ROWS    .FILL #124
COLUMNS .FILL #128
SHADE   .FILL x0101             ; a pixel is 0RRRRRGGGGGBBBBB
        .END
