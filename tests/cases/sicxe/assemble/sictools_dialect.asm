. records derived from docs/sic.md; every byte matches SicTools 2.0.1
demo	START	1000		. decimal here: 3E8
first	LDA	=5
	TD	=X'05'		. padded to a word
	LDCH	=BYTE 7
	LDF	half
	+LDT	#0x12345
halt	J	halt
half	FLOT	0.5
pad	WORD	C'AB'
spare	RESF	1
	END	first
