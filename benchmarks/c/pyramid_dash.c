/* Pyramid Dash as written, with the events of the rule file in its order. */

#include "dice.h"

enum { ROWS = 8 };
enum { TRAP = 0, CAUGHT = ROWS, MARKERS = 2 * ROWS, EVENTS = MARKERS + 2 };
static const int TRAPS[ROWS] = {5, 5, 4, 3, 3, 2, 2, 1}, WIDTHS[ROWS] = {10, 9, 8, 7, 6, 5, 4, 3};

int main(int count, char **words) {
    if (count != 3) return 2;
    long games = atol(words[1]), first_wins = 0, turns = 0;
    uint64_t state = seeded(words[2]);
    Event events[EVENTS] = {{0}};
    clock_t begun = clock();
    for (long game = 0; game < games; game++) {
        int climbed[2] = {0, 0}, marked[2] = {0, 0}, taken[2] = {0, 0};
        for (int seat = 0;; seat ^= 1) {
            int row = climbed[seat], hit = below(&state, WIDTHS[row] - marked[seat]) < TRAPS[row] - marked[seat];
            if (!marked[seat]) note(&events[TRAP + row], hit);
            note(&events[CAUGHT + row], hit);
            note(&events[MARKERS + seat], hit);
            if (hit) marked[seat]++;
            else climbed[seat]++, marked[seat] = 0;
            taken[seat]++, turns++;
            if (climbed[seat] == ROWS) {
                first_wins += seat == 0 && taken[0] != taken[1] + 1;
                break;
            }
        }
        end_game(events, EVENTS);
    }
    print(begun, games, first_wins, turns, events, EVENTS);
    return 0;
}
