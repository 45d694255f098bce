// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choose_play and choose_challenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use eprintln!(...).

mod json;

use json::Json;
use std::io::{self, BufRead, BufReader, Write};
use std::{env, fs::File};

/// A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
struct Dice(u64);

impl Dice {
    fn new(seed: usize) -> Dice {
        Dice(seed as u64 % 2147483646 + 1)
    }

    /// A number from 0 to sides - 1.
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 as usize % sides
    }
}

enum Move<'a> {
    Play { claim: &'a str, cards: Vec<&'a str> },
    Other(&'static str),
}

/// It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
fn choose_play<'a>(request: &'a Json, dice: &mut Dice) -> Move<'a> {
    let hand = request["hand"].texts();
    let claims = request["claims"].texts(); // from low to high, with "2" last
    let max_cards = request["max_cards"].integer();

    for &claim in &claims {
        let (mut cards, others): (Vec<&str>, Vec<&str>) =
            hand.iter().partition(|card| card.starts_with(claim));
        if cards.is_empty() {
            continue;
        }
        cards.truncate(max_cards);
        // Now and then slip in an extra card, but never the last: last cards get challenged.
        if cards.len() < max_cards && others.len() > 1 && dice.roll(10) == 0 {
            cards.push(others[0]);
        }
        return Move::Play { claim, cards };
    }
    if request["actions"].texts().contains(&"pass") {
        return Move::Other("pass"); // only while the game is being opened
    }
    // No card fits, so lie.
    let claim = claims[dice.roll(claims.len())];
    let cards = vec![hand[dice.roll(hand.len())]];
    Move::Play { claim, cards }
}

/// Someone else has played. After a challenge, whoever was wrong takes the whole pile.
fn choose_challenge(request: &Json, dice: &mut Dice) -> Move<'static> {
    let play = &request["last_play"];
    let claim = play["claim"].text();
    let hand = request["hand"].texts();
    let held = hand.iter().filter(|card| card.starts_with(claim)).count();
    let left = request["hand_sizes"].items()[play["seat"].integer()].integer();

    let certain_lie = held + play["count"].integer() > 4; // the deck has four cards of each rank
    let last_cards = left == 0 && request["stock_size"].integer() == 0;
    if certain_lie || last_cards || dice.roll(50) == 0 {
        Move::Other("challenge")
    } else {
        Move::Other("accept")
    }
}

fn reply(id: usize, chosen: Option<Move>) -> String {
    match chosen {
        None => format!(r#"{{"id":{id}}}"#),
        Some(Move::Other(action)) => format!(r#"{{"id":{id},"action":"{action}"}}"#),
        Some(Move::Play { claim, cards }) => {
            let cards = cards.join(r#"",""#);
            format!(r#"{{"id":{id},"action":"play","claim":"{claim}","cards":["{cards}"]}}"#)
        }
    }
}

fn main() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let mut dice = Dice::new(0);
    // Given a file of requests, it leaves standard input free for a debugger.
    let input: Box<dyn BufRead> = match &env::args_os().collect::<Vec<_>>()[..] {
        [_, path] => Box::new(BufReader::new(File::open(path)?)),
        _ => Box::new(io::stdin().lock()),
    };
    for line in input.lines() {
        let request = Json::parse(&line?).expect("a request is JSON");
        // `events` is all that happened since the last request: the place to count cards.
        for event in request["events"].items() {
            if event["type"].text() == "game_start" {
                dice = Dice::new(event["seed"].integer());
            }
        }

        let chosen = match request["type"].text() {
            "bye" => break,
            "play" => Some(choose_play(&request, &mut dice)),
            "challenge" => Some(choose_challenge(&request, &mut dice)),
            _ => None, // "hello" needs only the id
        };
        writeln!(stdout, "{}", reply(request["id"].integer(), chosen))?;
        stdout.flush()?; // without the flush, the reply may never be sent
    }
    Ok(())
}
