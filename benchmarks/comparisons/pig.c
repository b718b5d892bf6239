/* Two random players of Pig to 100. Usage: pig GAMES SEED. Prints JSON. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { GOAL = 100, SIDES = 6 };

/* SplitMix64, by Steele, Lea and Flood. */
static inline uint64_t next(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* Multiply and shift. The bias is under 1 in 10^18. */
static inline int below(uint64_t *state, int n) { return (int)((unsigned __int128)next(state) * n >> 64); }

int main(int count, char **words) {
    if (count != 3) return 2;
    long games = atol(words[1]), first_wins = 0, turns = 0, rolls = 0, busts = 0;
    uint64_t state = strtoull(words[2], NULL, 10);
    state = next(&state);
    clock_t begun = clock();
    for (long game = 0; game < games; game++) {
        int banked[2] = {0, 0}, at_risk = 0, seat = 0;
        for (;;) {
            if (below(&state, 2)) {
                banked[seat] += at_risk;
            } else {
                int pips = 1 + below(&state, SIDES);
                rolls++;
                if (pips > 1) {
                    at_risk += pips;
                    if (banked[seat] + at_risk >= GOAL) break;
                    continue;
                }
                busts++;
            }
            at_risk = 0;
            seat ^= 1;
            turns++;
        }
        turns++;
        first_wins += seat == 0;
    }
    printf("{\"seconds\": %f, \"win.seat1\": %f, \"turns\": %f, \"event.bust.per_game\": %f, \"event.bust.rate\": %f}\n",
           (double)(clock() - begun) / CLOCKS_PER_SEC, (double)first_wins / games, (double)turns / games,
           (double)busts / games, (double)busts / rolls);
    return 0;
}
