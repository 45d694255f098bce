// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing ChoosePlay and ChooseChallenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use Console.Error.WriteLine(...).

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

static class Bot
{
    // A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
    static long state = 1;

    static void Reseed(long seed) => state = seed % 2147483646 + 1;

    // A number from 0 to sides - 1.
    static int Roll(int sides)
    {
        state = state * 48271 % 2147483647;
        return (int)(state % sides);
    }

    // A move is the fields of the reply that follow its id.
    static string Act(string action) => $",\"action\":\"{action}\"";

    static string Play(string claim, IEnumerable<string> cards) =>
        Act("play") + $",\"claim\":\"{claim}\",\"cards\":[\"" + string.Join("\",\"", cards) + "\"]";

    // It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
    static string ChoosePlay(Json request)
    {
        List<string> hand = request["hand"].Texts, claims = request["claims"].Texts;
        int maxCards = (int)request["max_cards"].Number;
        // Claims run from low to high, with "2" last.
        foreach (string claim in claims)
        {
            var cards = hand.Where(card => card[0] == claim[0]).Take(maxCards).ToList();
            var others = hand.Where(card => card[0] != claim[0]).ToList();
            if (cards.Count == 0) continue;
            // Now and then slip in an extra card, but never the last: last cards get challenged.
            if (cards.Count < maxCards && others.Count > 1 && Roll(10) == 0) cards.Add(others[0]);
            return Play(claim, cards);
        }
        if (request["actions"].Texts.Contains("pass")) return Act("pass"); // only while opening
        // No card fits, so lie.
        return Play(claims[Roll(claims.Count)], new[] { hand[Roll(hand.Count)] });
    }

    // Someone else has played. After a challenge, whoever was wrong takes the whole pile.
    static string ChooseChallenge(Json request)
    {
        Json play = request["last_play"];
        int held = request["hand"].Texts.Count(card => card[0] == play["claim"].Text[0]);
        bool certainLie = held + play["count"].Number > 4; // the deck has four cards of each rank
        long cardsLeft = request["hand_sizes"].Items[(int)play["seat"].Number].Number;
        bool lastCards = cardsLeft == 0 && request["stock_size"].Number == 0;
        return Act(certainLie || lastCards || Roll(50) == 0 ? "challenge" : "accept");
    }

    static void Main(string[] args)
    {
        // Given a file of requests, it leaves standard input free for a debugger.
        TextReader input = args.Length == 1 ? File.OpenText(args[0]) : Console.In;
        for (string line; (line = input.ReadLine()) != null;)
        {
            Json request = Json.Parse(line);
            string type = request["type"].Text;
            if (type == "bye") break;
            // `events` is all that happened since the last request: the place to count cards.
            foreach (Json happened in request["events"].Items)
            {
                if (happened["type"].Text == "game_start") Reseed(happened["seed"].Number);
            }

            string move = ""; // "hello" needs only the id
            if (type == "play") move = ChoosePlay(request);
            if (type == "challenge") move = ChooseChallenge(request);
            Console.WriteLine("{\"id\":" + request["id"].Text + move + "}");
            Console.Out.Flush();
        }
    }
}
