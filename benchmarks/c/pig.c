/* Two random players of Pig to 100. */

#include "dice.h"

enum { GOAL = 100, SIDES = 6 };

int main(int count, char **words) {
    if (count != 3) return 2;
    long games = atol(words[1]), first_wins = 0, turns = 0;
    uint64_t state = seeded(words[2]);
    Event bust = {0};
    clock_t begun = clock();
    for (long game = 0; game < games; game++) {
        int banked[2] = {0, 0}, at_risk = 0, seat = 0;
        for (;;) {
            if (below(&state, 2)) {
                banked[seat] += at_risk;
            } else {
                int pips = 1 + below(&state, SIDES);
                note(&bust, pips == 1);
                if (pips > 1) {
                    at_risk += pips;
                    if (banked[seat] + at_risk >= GOAL) break;
                    continue;
                }
            }
            at_risk = 0;
            seat ^= 1;
            turns++;
        }
        turns++;
        first_wins += seat == 0;
        end_game(&bust, 1);
    }
    print(begun, games, first_wins, turns, &bust, 1);
    return 0;
}
