// The card table at one moment.
"use strict";

const DEEDS = {
  deal: "deals",
  pass: "passes",
  accept: "accepts",
  challenge: "challenges!",
  draw: "draws",
  pick_up: "takes the pile",
};

const claimOf = (play) => `${play.cards.length} × ${rankLabel(play.claim)}`;

function drawTable(felt, replay, moment, view) {
  const players = replay.bots.length;
  felt.dataset.players = players;
  fill(felt,
    h("div.centre",
      stack("Stock", moment.stock),
      moment.isLast && replay.stalled && h("p.stalled", h("span.verdict.lie", "Stalled"), tieInWords(replay)),
      moment.shown ? showdown(replay, moment.shown) : pile(replay, moment.pile, view),
      stack("Set aside", moment.aside)),
    replay.bots.map((_, seat) => {
      const chair = (seat - (view ?? 0) + players) % players; // whoever looks sits nearest
      return seatAt(chair, seat, replay, moment, view);
    }));
}

function tieInWords({ places, faults }) {
  if (!places.some((_, seat) => isTied(places, seat))) return null;
  return faults.length ? " Those left tie, unless they forfeited." : " Those left with cards tie.";
}

function seatAt(chair, seat, replay, moment, view) {
  const hand = moment.hands[seat];
  const moving = seat === moment.seat;
  const deed = DEEDS[moment.action] ?? `claims ${claimOf(moment.pile.at(-1))}`;
  const isOut = moment.out.includes(seat);
  const place = moment.isLast && placeInWords(replay, seat);
  const element = h("div.seat", { "data-seat": seat, "data-colour": seat, "--chair": `chair${chair}`, "--turn": chair },
    h("header",
      seatName(replay.bots, seat),
      moment.forfeited.includes(seat) && h("span.tag", "autopilot"),
      !isOut && (place ? h("span.place", place) : h("small", count(hand.length, "card")))),
    isOut
      ? h("div.cards.hand.done", place || "Out")
      : cardRow("hand", hand.map((card) => cardFace(sees(view, seat) ? card : FACE_DOWN))),
    moving && h("span.deed", deed));
  element.classList.toggle("moving", moving);
  element.classList.toggle("out", isOut);
  return element;
}

function placeInWords({ places, faults }, seat) {
  if (faults.some((fault) => fault.seat === seat)) return "Last, by forfeit";
  return isTied(places, seat) ? `Tied ${ordinal(places[seat])}` : `${ordinal(places[seat])} place`;
}

function cardRow(name, cards) {
  const size = cards.length <= 6 ? "large" : cards.length <= 10 ? "medium" : "small";
  return h(`div.cards.${name}.${size}`, cards);
}

function stack(label, cards) {
  return h("div.stack",
    h(cards ? "span.card.back" : "span.card.empty"),
    h("small", label, " ", h("b", cards)));
}

function playedCards(play, view) {
  return play.cards.map((card) =>
    sees(view, play.seat) ? cardFace(card, play.false.includes(card)) : cardFace(FACE_DOWN));
}

function pile(replay, plays, view) {
  const top = plays.at(-1);
  if (!top) return h("div.pile", cardRow("top", [h("span.card.empty")]), h("small", "Empty pile"));
  const isLie = sees(view, top.seat) && top.false.length > 0;
  const beneath = plays.slice(0, -1).flatMap((play) => playedCards(play, view));
  return h("div.pile",
    h("p.claim", h("b", claimOf(top)), "by", seatName(replay.bots, top.seat),
      isLie && h("span.verdict.lie", "lie")),
    cardRow("top", playedCards(top, view)),
    h("div.cards.small.beneath", beneath),
    h("small", "Pile ", h("b", beneath.length + top.cards.length)));
}

function showdown(replay, play) {
  return h("div.pile.showdown",
    h("p.claim", h("b", claimOf(play)), "by", seatName(replay.bots, play.seat)),
    cardRow("top", playedCards(play, null)),
    play.truthful ? h("span.verdict", "✓ true") : h("span.verdict.lie", "✗ a lie"));
}
