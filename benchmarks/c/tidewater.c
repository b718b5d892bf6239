/* Three random players of Tidewater, with the arrays and loops of its rule file. The cards come on standard input. */

#include <string.h>

#include "dice.h"

enum { PLAYERS = 3, GOODS = 4, TIERS = 3, MAX_CARDS = 128, GOAL = 30, ROUNDS = 30, ROW = 4, HAUL = 3, STORAGE = 10 };
enum { WORKS, CRAFT, BOAT, CHARTER };

typedef struct { int tier, cost[GOODS], points, effect, good, amount; } Card;

static Card cards[MAX_CARDS];
static int count;
static uint64_t state;
static Event events[MAX_CARDS + GOODS]; /* each card built, and then each good spoiled */

static struct {
    int goods[PLAYERS][GOODS], effects[CHARTER + 2][PLAYERS][GOODS], buildings[PLAYERS][GOODS], points[PLAYERS];
    int town[PLAYERS][MAX_CARDS], market[MAX_CARDS], deck[TIERS][MAX_CARDS], round;
} s;

static int total(const int *counts, int length) {
    int sum = 0;
    for (int i = 0; i < length; i++) sum += counts[i];
    return sum;
}

static void deal(int tier) {
    int left = total(s.deck[tier], count), card = 0;
    if (!left) return;
    for (int place = below(&state, left); (place -= s.deck[tier][card]) >= 0;) card++;
    s.deck[tier][card] = 0, s.market[card] = 1;
}

static int price(int seat, int card, int good) {
    int cost = cards[card].cost[good] - s.effects[CRAFT][seat][good];
    return cost > 0 ? cost : 0;
}

static int can_pay(int seat, int card) {
    for (int good = 0; good < GOODS; good++)
        if (price(seat, card, good) > s.goods[seat][good]) return 0;
    return 1;
}

static void build(int seat, int card) {
    const Card *one = &cards[card];
    for (int good = 0; good < GOODS; good++) s.goods[seat][good] -= price(seat, card, good);
    s.points[seat] += one->points + s.effects[CHARTER][seat][one->good];
    if (one->effect == CHARTER) s.points[seat] += one->amount * (s.buildings[seat][one->good] + 1);
    s.market[card] = 0, s.town[seat][card] = 1;
    s.buildings[seat][one->good]++;
    s.effects[one->effect][seat][one->good] += one->amount;
    note(&events[card], 1);
    deal(one->tier - 1);
}

static int is_in(int good) { return s.round % 2 == (good < 2); }

static void store(int seat, int good, int amount) {
    int room = STORAGE - s.goods[seat][good];
    s.goods[seat][good] += amount < room ? amount : room;
    if (amount > room) note(&events[count + good], amount - room);
}

static void sweep(int tier) {
    if (!total(s.deck[tier], count)) return;
    int shown = 0;
    for (int card = 0; card < count; card++) shown += cards[card].tier == tier + 1 ? s.market[card] : 0;
    for (int card = 0, place = below(&state, shown);; card++)
        if (s.market[card] && cards[card].tier == tier + 1 && !place--) {
            deal(tier);
            s.market[card] = 0, s.deck[tier][card] = 1;
            return;
        }
}

static void turn(int seat) {
    int legal[MAX_CARDS], options = 0;
    for (int card = 0; card < count; card++)
        if (s.market[card] && can_pay(seat, card)) legal[options++] = card;
    int option = below(&state, options + 1);
    if (option < options) return build(seat, legal[option]);
    int good = below(&state, GOODS);
    store(seat, good, HAUL + s.effects[BOAT][seat][good] + is_in(good));
}

/* Plays one game, and returns the first seat's share of the win. */
static double play(void) {
    memset(&s, 0, sizeof s);
    for (int card = 0; card < count; card++) s.deck[cards[card].tier - 1][card] = 1;
    for (int place = 0; place < TIERS * ROW; place++) deal(place / ROW);
    for (int seat = 0; seat < PLAYERS; seat++)
        for (int good = 0; good < GOODS; good++) s.goods[seat][good] = 1 + (good < seat);
    for (s.round = 1;;) {
        int reached = 0;
        for (int seat = 0; seat < PLAYERS; seat++) turn(seat), reached |= s.points[seat] >= GOAL;
        if (reached || s.round == ROUNDS) break;
        s.round++;
        for (int seat = 0; seat < PLAYERS; seat++)
            for (int good = 0; good < GOODS; good++)
                if (is_in(good)) store(seat, good, s.effects[WORKS][seat][good]);
        for (int tier = 0; tier < TIERS && s.round % 2; tier++) sweep(tier);
    }
    int level = 0, first = 100 * s.points[0] + total(s.goods[0], GOODS);
    for (int seat = 0; seat < PLAYERS; seat++) {
        int standing = 100 * s.points[seat] + total(s.goods[seat], GOODS);
        if (standing > first) return 0;
        level += standing == first;
    }
    return 1.0 / level;
}

int main(int given, char **words) {
    if (given != 3) return 2;
    for (Card *c = cards; count < MAX_CARDS; c++, count++)
        if (scanf("%d %d %d %d %d %d %d %d %d", &c->tier, &c->cost[0], &c->cost[1], &c->cost[2], &c->cost[3], &c->points,
                  &c->effect, &c->good, &c->amount) != 9) break;
    long games = atol(words[1]), turns = 0;
    double first_wins = 0;
    state = seeded(words[2]);
    clock_t begun = clock();
    for (long game = 0; game < games; game++) {
        first_wins += play();
        turns += PLAYERS * s.round;
        end_game(events, count + GOODS);
    }
    print(begun, games, (long)first_wins, turns, events, count + GOODS);
    return 0;
}
