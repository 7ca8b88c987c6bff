/* IDA* with Manhattan distance on the fifteen puzzle: the yardstick for brushfire's.

   Each argument is a board in hexadecimal, and its fewest moves are printed. With -DAFRESH the
   estimate is summed from a table for every state; otherwise each move updates it. */

#include <stdio.h>
#include <stdlib.h>

static int board[16], distance[16][16], beside[16][5], bound;

static int estimate(void) {
    int total = 0;
    for (int cell = 0; cell < 16; cell++) total += distance[board[cell]][cell];
    return total;
}

static int search(int blank, int previous, int moves, int rest) {
    if (rest == 0) return 1;
    for (const int *next = beside[blank]; *next >= 0; next++) {
        int cell = *next, tile = board[cell];
        if (cell == previous) continue;
        board[blank] = tile, board[cell] = 0;
#ifdef AFRESH
        int after = estimate();
#else
        int after = rest - distance[tile][cell] + distance[tile][blank];
#endif
        if (moves + 1 + after <= bound && search(cell, blank, moves + 1, after)) return 1;
        board[cell] = tile, board[blank] = 0;
    }
    return 0;
}

int main(int count, char **arguments) {
    for (int cell = 0; cell < 16; cell++) {
        int *next = beside[cell];
        if (cell >= 4) *next++ = cell - 4;
        if (cell < 12) *next++ = cell + 4;
        if (cell % 4 > 0) *next++ = cell - 1;
        if (cell % 4 < 3) *next++ = cell + 1;
        *next = -1;
        for (int tile = 1; tile < 16; tile++)
            distance[tile][cell] = abs(cell / 4 - tile / 4) + abs(cell % 4 - tile % 4);
    }
    for (int at = 1; at < count; at++) {
        int blank = 0;
        for (int cell = 0; cell < 16; cell++) {
            char digit = arguments[at][cell];
            board[cell] = digit <= '9' ? digit - '0' : digit - 'A' + 10;
            if (board[cell] == 0) blank = cell;
        }
        for (bound = estimate(); !search(blank, -1, 0, estimate()); bound += 2) {}
        printf("%d\n", bound);
    }
    return 0;
}
