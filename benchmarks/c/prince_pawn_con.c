/* Four random players of Prince, Pawn or Con, with the events of the rule file in its order. */

#include "dice.h"

enum { PLAYERS = 4, NOBODY = -1 };
enum { CROWN, CON, PAWN };
enum { TRIPLE = 0, WON_AS = 3, CROWN_CHANGES = 6, CROWNED_AGAIN, ALL_THREE, TWO_PAWNS, EVENTS };
static const int FACES[6] = {CROWN, CROWN, CROWN, CON, CON, PAWN};

int main(int count, char **words) {
    if (count != 3) return 2;
    long games = atol(words[1]), first_wins = 0, turns = 0;
    uint64_t state = seeded(words[2]);
    Event events[EVENTS] = {{0}};
    clock_t begun = clock();
    for (long game = 0; game < games; game++) {
        int prince = NOBODY, pawn = NOBODY;
        for (int seat = 0;; seat = (seat + 1) % PLAYERS) {
            int showing[3] = {0, 0, 0};
            turns++;
            for (int die = 0; die < 3; die++) showing[FACES[below(&state, 6)]]++;
            int pawns = showing[PAWN];
            note(&events[TWO_PAWNS], pawns == 2);
            if (pawns > 0 && pawns < 3 && below(&state, 2)) {
                showing[PAWN] = 0;
                for (int die = 0; die < pawns; die++) showing[FACES[below(&state, 6)]]++;
            }
            for (int face = 0; face < 3; face++) note(&events[TRIPLE + face], showing[face] == 3);
            if (showing[CROWN] == 3) {
                note(&events[CROWN_CHANGES], prince != seat);
                note(&events[CROWNED_AGAIN], prince == seat);
                prince = seat;
            } else if (showing[PAWN] == 3) {
                pawn = seat;
            } else if (showing[CON] == 3) {
                int title = pawn != NOBODY && (prince == NOBODY || prince == seat) ? PAWN : prince != NOBODY ? CROWN : CON;
                note(&events[ALL_THREE], prince == seat && pawn == seat);
                for (int one = 0; one < 3; one++) note(&events[WON_AS + one], one == title);
                first_wins += (title == PAWN ? pawn : title == CROWN ? prince : seat) == 0;
                break;
            }
        }
        end_game(events, EVENTS);
    }
    print(begun, games, first_wins, turns, events, EVENTS);
    return 0;
}
