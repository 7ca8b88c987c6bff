"""Knights change places on a 64-bit board, by shifts and masks."""

FULL = 0xFFFF_FFFF_FFFF_FFFF
NOT_A, NOT_AB = 0xFEFEFEFEFEFEFEFE, 0xFCFCFCFCFCFCFCFC
NOT_H, NOT_GH = 0x7F7F7F7F7F7F7F7F, 0x3F3F3F3F3F3F3F3F
ARENA = 0xF0F0F0F0 << 32


def attacks(b):
    one = (b >> 1) & NOT_H | (b << 1) & NOT_A
    two = (b >> 2) & NOT_GH | (b << 2) & NOT_AB
    return (one << 16 | one >> 16 | two << 8 | two >> 8) & FULL


def bits(b):
    while b:
        low = b & -b
        yield low
        b ^= low


def moves(position):
    white, black = position
    free = ARENA & ~(white | black)
    yield from ((white ^ s ^ t, black) for s in bits(white) for t in bits(attacks(s) & free))
    yield from ((white, black ^ s ^ t) for s in bits(black) for t in bits(attacks(s) & free))


start = (1 << 63 | 1 << 60, 1 << 39 | 1 << 36)
goal = start[::-1]
