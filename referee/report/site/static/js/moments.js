// A replay's frames (see frames.py) hold only what changed. A moment is the whole table.
"use strict";

const cardsIn = (text) => (text ? text.split(" ") : []);

/** Moment 0 is the deal, and moment N + 1 follows move N. */
function momentsOf(replay) {
  const lastMove = replay.frames.length - 2;
  const laidSoFar = [];
  let before = { hands: replay.bots.map(() => []) };
  return replay.frames.map((frame, index) => {
    const [seat, action, ms, lines, hands, plays, laid, stock, shown, aside, out, note] = frame;
    const move = index - 1;
    const moveOf = (fault) => Math.min(fault.move, lastMove);
    if (laid) laidSoFar.push({ seat, claim: laid[0], cards: cardsIn(laid[1]), false: cardsIn(laid[2]) });
    const pileLength = plays ?? before.pile.length;
    before = {
      move, seat, action, note,
      ms: ms ?? null,
      lines: (lines ?? []).map(([text, insider, secret]) => ({ text, insider, secret })),
      hands: before.hands.map((hand, owner) => (hands && owner in hands ? cardsIn(hands[owner]) : hand)),
      pile: laidSoFar.slice(laidSoFar.length - pileLength),
      stock: stock ?? before.stock,
      aside: aside ?? before.aside,
      out: out ?? before.out,
      shown: shown && { ...laidSoFar.at(-1), cards: cardsIn(shown[1]), truthful: shown[2] },
      faults: replay.faults.filter((fault) => moveOf(fault) === move),
      forfeited: replay.faults.filter((fault) => moveOf(fault) <= move).map((fault) => fault.seat),
      isLast: move === lastMove,
    };
    return before;
  });
}

/** Whether `view`, a seat or null for all cards, sees what `seat` keeps to itself. */
const sees = (view, seat) => view === null || view === seat;
