/* What the C games share: their arguments, and a random stream. Usage of each: GAME GAMES SEED. Each prints JSON. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* SplitMix64, by Steele, Lea and Flood. */
static inline uint64_t next(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* Multiply and shift. The bias is under 1 in 10^18. */
static inline int below(uint64_t *state, int n) { return (int)((unsigned __int128)next(state) * n >> 64); }

static inline uint64_t seeded(const char *text) {
    uint64_t state = strtoull(text, NULL, 10);
    return next(&state);
}

/* An event's label, counted as fairgame does: for its mean in a game, its rate, and the games that have it. */
typedef struct { long sum, notes, ever, before; } Event;

static inline void note(Event *event, int hit) { event->sum += hit, event->notes++; }

static inline void end_game(Event *events, int count) {
    for (int i = 0; i < count; i++) events[i].ever += events[i].sum != events[i].before, events[i].before = events[i].sum;
}

/* Every count is printed, so that the compiler can drop none. */
static inline void print(clock_t begun, long games, long first_wins, long turns, Event *events, int count) {
    printf("{\"seconds\": %f, \"win.seat1\": %f, \"turns\": %f, \"events\": [", (double)(clock() - begun) / CLOCKS_PER_SEC,
           (double)first_wins / games, (double)turns / games);
    for (int i = 0; i < count; i++) printf("%s[%ld, %ld, %ld]", i ? ", " : "", events[i].sum, events[i].notes, events[i].ever);
    printf("]}\n");
}
