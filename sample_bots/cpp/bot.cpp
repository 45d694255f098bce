// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choose_play and choose_challenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use std::cerr.

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "json.hpp"

using Strings = std::vector<std::string>;

struct Move {
    std::string action{};
    std::string claim{}; // this and `cards` are only for the action "play"
    Strings cards{};
};

// A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
long long state = 1;

void reseed(int seed) { state = seed % 2147483646 + 1; }

// A number from 0 to sides - 1.
size_t roll(size_t sides) {
    state = state * 48271 % 2147483647;
    return state % sides;
}

// It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
Move choose_play(const Json &request) {
    Strings hand = request["hand"].texts();
    Strings claims = request["claims"].texts(); // from low to high, with "2" last
    size_t max_cards = request["max_cards"].integer();

    for (const std::string &claim : claims) {
        Strings cards, others;
        for (const std::string &card : hand) {
            if (card[0] != claim[0]) others.push_back(card);
            else if (cards.size() < max_cards) cards.push_back(card);
        }
        if (cards.empty()) continue;
        // Now and then slip in an extra card, but never the last: last cards get challenged.
        if (cards.size() < max_cards && others.size() > 1 && roll(10) == 0) {
            cards.push_back(others[0]);
        }
        return {"play", claim, cards};
    }
    for (const std::string &action : request["actions"].texts()) {
        if (action == "pass") return {"pass"}; // only while the game is being opened
    }
    // No card fits, so lie.
    std::string claim = claims[roll(claims.size())];
    return {"play", claim, {hand[roll(hand.size())]}};
}

// Someone else has played. After a challenge, whoever was wrong takes the whole pile.
Move choose_challenge(const Json &request) {
    const Json &play = request["last_play"];
    int held = 0;
    for (const std::string &card : request["hand"].texts()) {
        held += card[0] == play["claim"].text()[0];
    }
    bool certain_lie = held + play["count"].integer() > 4; // the deck has four cards of each rank
    bool last_cards = request["hand_sizes"].items()[play["seat"].integer()].integer() == 0 &&
                      request["stock_size"].integer() == 0;
    return {certain_lie || last_cards || roll(50) == 0 ? "challenge" : "accept"};
}

void reply(int id, const Move &move) {
    std::cout << R"({"id":)" << id;
    if (!move.action.empty()) std::cout << R"(,"action":")" << move.action << '"';
    if (!move.cards.empty()) {
        std::cout << R"(,"claim":")" << move.claim << R"(","cards":[)";
        for (size_t i = 0; i < move.cards.size(); i++) {
            std::cout << (i ? "," : "") << '"' << move.cards[i] << '"';
        }
        std::cout << ']';
    }
    std::cout << '}' << std::endl; // std::endl flushes: without that, the reply is never sent
}

int main(int argc, char **argv) {
    std::ios::sync_with_stdio(false);
    // Given a file of requests, it leaves standard input free for a debugger.
    std::ifstream file;
    if (argc == 2) file.open(argv[1]);
    std::istream &input = argc == 2 ? file : std::cin;
    if (!input) {
        std::cerr << "cannot read " << argv[1] << '\n';
        return 1;
    }
    for (std::string line; std::getline(input, line);) {
        const Json request = Json::parse(line);
        const std::string type = request["type"].text();
        if (type == "bye") break;
        // `events` is all that happened since the last request: the place to count cards.
        for (const Json &event : request["events"].items()) {
            if (event["type"].text() == "game_start") reseed(event["seed"].integer());
        }

        Move move; // "hello" needs only the id
        if (type == "play") move = choose_play(request);
        if (type == "challenge") move = choose_challenge(request);
        reply(request["id"].integer(), move);
    }
}
