// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choosePlay and chooseChallenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use System.err.println(...).

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

public class Bot {
    /** The claim and the cards are only for the action "play". */
    record Move(String action, String claim, List<String> cards) {
        Move(String action) {
            this(action, null, null);
        }
    }

    // A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
    static long state = 1;

    static void reseed(int seed) {
        state = seed % 2147483646 + 1;
    }

    /** A number from 0 to sides - 1. */
    static int roll(int sides) {
        state = state * 48271 % 2147483647;
        return (int) (state % sides);
    }

    /** It is our turn: put down some cards, and claim one of the ranks in `claims` for them. */
    static Move choosePlay(Json request) {
        List<String> hand = request.get("hand").texts();
        List<String> claims = request.get("claims").texts(); // from low to high, with "2" last
        int maxCards = request.get("max_cards").integer();

        for (String claim : claims) {
            List<String> cards = new ArrayList<>();
            List<String> others = new ArrayList<>();
            for (String card : hand) {
                if (!card.startsWith(claim)) others.add(card);
                else if (cards.size() < maxCards) cards.add(card);
            }
            if (cards.isEmpty()) continue;
            // Now and then slip in an extra card, but never the last: last cards get challenged.
            if (cards.size() < maxCards && others.size() > 1 && roll(10) == 0) {
                cards.add(others.get(0));
            }
            return new Move("play", claim, cards);
        }
        if (request.get("actions").texts().contains("pass")) {
            return new Move("pass"); // only while the game is being opened
        }
        // No card fits, so lie.
        String claim = claims.get(roll(claims.size()));
        return new Move("play", claim, List.of(hand.get(roll(hand.size()))));
    }

    /** Someone else has played. After a challenge, whoever was wrong takes the whole pile. */
    static Move chooseChallenge(Json request) {
        Json play = request.get("last_play");
        int held = 0;
        for (String card : request.get("hand").texts()) {
            if (card.startsWith(play.get("claim").text())) held++;
        }
        int left = request.get("hand_sizes").items().get(play.get("seat").integer()).integer();

        boolean certainLie = held + play.get("count").integer() > 4; // four cards to a rank
        boolean lastCards = left == 0 && request.get("stock_size").integer() == 0;
        return new Move(certainLie || lastCards || roll(50) == 0 ? "challenge" : "accept");
    }

    static void reply(int id, Move move) {
        StringBuilder line = new StringBuilder("{\"id\":").append(id);
        if (move != null) line.append(",\"action\":\"").append(move.action()).append('"');
        if (move != null && move.cards() != null) {
            line.append(",\"claim\":\"").append(move.claim()).append("\",\"cards\":[\"");
            line.append(String.join("\",\"", move.cards())).append("\"]");
        }
        System.out.print(line.append("}\n"));
        System.out.flush(); // without the flush, the reply may never be sent
    }

    public static void main(String[] args) throws IOException {
        // Given a file of requests, it leaves standard input free for a debugger.
        var stream = args.length == 1 ? new FileInputStream(args[0]) : System.in;
        var input = new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json request = Json.parse(line);
            String type = request.get("type").text();
            if (type.equals("bye")) break;
            // `events` is all that happened since the last request: the place to count cards.
            for (Json event : request.get("events").items()) {
                if (event.get("type").text().equals("game_start")) {
                    reseed(event.get("seed").integer());
                }
            }

            Move move = null; // "hello" needs only the id
            if (type.equals("play")) move = choosePlay(request);
            if (type.equals("challenge")) move = chooseChallenge(request);
            reply(request.get("id").integer(), move);
        }
    }
}
