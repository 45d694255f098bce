// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choose_play and choose_challenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use fprintf(stderr, ...).

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

// Cards, or ranks, as short strings.
typedef struct {
    int count;
    char at[52][3];
} List;

typedef struct {
    const char *action;
    char claim; // this and `cards` are only for the action "play"
    List cards;
} Move;

static void add(List *list, const char card[3]) {
    memcpy(list->at[list->count++], card, sizeof list->at[0]);
}

static List read_list(Json array) {
    List list = {0};
    for (Json item = json_first(array); item; item = json_next(item)) {
        json_string(item, list.at[list.count++], sizeof list.at[0]);
    }
    return list;
}

// A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
static long long state = 1;

static void reseed(int seed) { state = seed % 2147483646 + 1; }

// A number from 0 to sides - 1.
static int roll(int sides) {
    state = state * 48271 % 2147483647;
    return (int)(state % sides);
}

// It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
static Move choose_play(Json request) {
    List hand = read_list(json_get(request, "hand"));
    List claims = read_list(json_get(request, "claims")); // from low to high, with "2" last
    int max_cards = json_int(json_get(request, "max_cards"));

    for (int c = 0; c < claims.count; c++) {
        char claim = claims.at[c][0];
        List cards = {0}, others = {0};
        for (int i = 0; i < hand.count; i++) {
            if (hand.at[i][0] != claim) add(&others, hand.at[i]);
            else if (cards.count < max_cards) add(&cards, hand.at[i]);
        }
        if (cards.count == 0) continue;
        // Now and then slip in an extra card, but never the last: last cards get challenged.
        if (cards.count < max_cards && others.count > 1 && roll(10) == 0) add(&cards, others.at[0]);
        return (Move){.action = "play", .claim = claim, .cards = cards};
    }
    for (Json item = json_first(json_get(request, "actions")); item; item = json_next(item)) {
        if (json_is(item, "pass")) return (Move){.action = "pass"}; // only in the opening
    }
    // No card fits, so lie.
    Move lie = {.action = "play", .claim = claims.at[roll(claims.count)][0]};
    add(&lie.cards, hand.at[roll(hand.count)]);
    return lie;
}

// Someone else has played. After a challenge, whoever was wrong takes the whole pile.
static Move choose_challenge(Json request) {
    List hand = read_list(json_get(request, "hand"));
    Json play = json_get(request, "last_play");
    char claim[2];
    json_string(json_get(play, "claim"), claim, sizeof claim);
    int held = 0;
    for (int i = 0; i < hand.count; i++) held += hand.at[i][0] == claim[0];
    int seat = json_int(json_get(play, "seat"));

    bool certain_lie = held + json_int(json_get(play, "count")) > 4; // four cards to a rank
    bool last_cards = json_int(json_at(json_get(request, "hand_sizes"), seat)) == 0 &&
                      json_int(json_get(request, "stock_size")) == 0;
    return (Move){.action = certain_lie || last_cards || roll(50) == 0 ? "challenge" : "accept"};
}

static void reply(int id, Move move) {
    printf("{\"id\":%d", id);
    if (move.action) printf(",\"action\":\"%s\"", move.action);
    if (move.cards.count > 0) {
        printf(",\"claim\":\"%c\",\"cards\":[", move.claim);
        for (int i = 0; i < move.cards.count; i++) {
            printf("%s\"%s\"", i ? "," : "", move.cards.at[i]);
        }
        printf("]");
    }
    printf("}\n");
    fflush(stdout); // without the flush, the reply is never sent
}

// The next line, of any length, or NULL at the end. It lasts until the next call.
static char *read_line(FILE *input) {
    static char *line;
    size_t length = 0;
    do {
        line = realloc(line, length + 4096);
        if (!line || !fgets(line + length, 4096, input)) break;
        length += strlen(line + length);
    } while (length > 0 && line[length - 1] != '\n');
    return line && length > 0 ? line : NULL;
}

int main(int argc, char **argv) {
    // Given a file of requests, it leaves standard input free for a debugger.
    FILE *input = argc == 2 ? fopen(argv[1], "r") : stdin;
    if (!input) {
        perror(argv[1]);
        return 1;
    }
    for (char *line = read_line(input); line; line = read_line(input)) {
        Json request = json_start(line);
        Json type = json_get(request, "type");
        if (json_is(type, "bye")) break;
        // `events` is all that happened since the last request: the place to count cards.
        Json events = json_get(request, "events");
        for (Json event = json_first(events); event; event = json_next(event)) {
            if (json_is(json_get(event, "type"), "game_start")) {
                reseed(json_int(json_get(event, "seed")));
            }
        }

        Move move = {0}; // "hello" needs only the id
        if (json_is(type, "play")) move = choose_play(request);
        if (json_is(type, "challenge")) move = choose_challenge(request);
        reply(json_int(json_get(request, "id")), move);
    }
    return 0;
}
