// A Valepaska bot that is mostly honest, with an occasional bluff or challenge.
//
// The referee writes one JSON request per line to standard input, and the bot answers each with
// one line on standard output. Make it your own by changing choosePlay and chooseChallenge.
//
// A card is a rank and a suit, such as "TH" for the ten of hearts.
// Standard output is for replies alone. To debug, use console.error(...).

// @ts-ignore: an editor knows Node's own modules after `npm install --save-dev @types/node`
import { createInterface } from "node:readline";
// @ts-ignore
import { createReadStream } from "node:fs";
// @ts-ignore
import { argv, stdin, stdout } from "node:process";

interface PlayRequest {
  hand: string[];
  claims: string[];
  actions: string[];
  max_cards: number;
}

interface ChallengeRequest {
  hand: string[];
  hand_sizes: number[];
  stock_size: number;
  last_play: { seat: number; claim: string; count: number };
}

type Move =
  | { action: "play"; claim: string; cards: string[] }
  | { action: "pass" | "accept" | "challenge" };

// A small generator (Park-Miller), seeded for each game so that it can be played again exactly.
let state = 1;

function reseed(seed: number): void {
  state = (seed % 2147483646) + 1;
}

// A number from 0 to sides - 1.
function roll(sides: number): number {
  state = (state * 48271) % 2147483647;
  return state % sides;
}

// It is our turn: put down some cards, and claim one of the ranks in `claims` for them.
function choosePlay({ hand, claims, actions, max_cards: maxCards }: PlayRequest): Move {
  // Claims run from low to high, with "2" last.
  for (const claim of claims) {
    const cards = hand.filter((card) => card[0] === claim).slice(0, maxCards);
    const others = hand.filter((card) => card[0] !== claim);
    if (cards.length === 0) continue;
    // Now and then slip in an extra card, but never the last: last cards get challenged.
    if (cards.length < maxCards && others.length > 1 && roll(10) === 0) cards.push(others[0]);
    return { action: "play", claim, cards };
  }
  if (actions.includes("pass")) return { action: "pass" }; // only while the game is being opened
  // No card fits, so lie.
  const claim = claims[roll(claims.length)];
  return { action: "play", claim, cards: [hand[roll(hand.length)]] };
}

// Someone else has played. After a challenge, whoever was wrong takes the whole pile.
function chooseChallenge(request: ChallengeRequest): Move {
  const play = request.last_play;
  const held = request.hand.filter((card) => card[0] === play.claim).length;
  const certainLie = held + play.count > 4; // the deck has four cards of each rank
  const lastCards = request.hand_sizes[play.seat] === 0 && request.stock_size === 0;
  return { action: certainLie || lastCards || roll(50) === 0 ? "challenge" : "accept" };
}

async function main(): Promise<void> {
  // Given a file of requests, it leaves standard input free for a debugger.
  const input = argv.length === 3 ? createReadStream(argv[2]) : stdin;
  for await (const line of createInterface({ input })) {
    const request = JSON.parse(line);
    if (request.type === "bye") break;
    // `events` is all that happened since the last request: the place to count cards.
    for (const event of request.events ?? []) {
      if (event.type === "game_start") reseed(event.seed);
    }

    let move: Move | undefined; // "hello" needs only the id
    if (request.type === "play") move = choosePlay(request);
    if (request.type === "challenge") move = chooseChallenge(request);
    stdout.write(JSON.stringify({ id: request.id, ...move }) + "\n");
  }
}

main();
