"""The memory map. An address names a 16-bit word.

x0000  trap vectors            x3000  user space
x0100  exception vectors       xC000  video memory, on PennSim
x0180  interrupt vectors       xFE00  device registers
x0200  operating system, with the supervisor stack growing down from x3000
"""

TRAP_TABLE = 0x0000
PRIVILEGE_VECTOR, ILLEGAL_VECTOR, ACCESS_VECTOR = 0x0100, 0x0101, 0x0102
KEYBOARD_VECTOR = 0x0180
BOOT = 0x0200
USER_SPACE = 0x3000
VIDEO = 0xC000
DEVICE_PAGE = 0xFE00
MEMORY_END = 0x10000

GETC, OUT, PUTS, IN, PUTSP, HALT = range(0x20, 0x26)

KBSR, KBDR, DSR, DDR = 0xFE00, 0xFE02, 0xFE04, 0xFE06
TMR, TMI, MPR = 0xFE08, 0xFE0A, 0xFE12
PSR, MCR = 0xFFFC, 0xFFFE

HEX_FORM = "x{:04X}"
hex_word = HEX_FORM.format


def is_user_space(address: int) -> bool:
    return USER_SPACE <= address < DEVICE_PAGE
