// A replay's frames (see frames.py) hold only what changed. A moment is the whole table.
"use strict";

const cardsIn = (text) => (text ? text.split(" ") : []);
const faces = (cards, falseOnes) => ({ cards: cardsIn(cards), false: cardsIn(falseOnes) });

/** Moment 0 is the deal, and moment N + 1 follows move N. */
function momentsOf(replay) {
  const lastMove = replay.frames.length - 2;
  const moveOf = (fault) => Math.min(fault.move, lastMove);
  const laidSoFar = [];
  const moments = [];
  for (const frame of replay.frames) {
    const [seat, action, ms, lines, hands, plays, laid, stock, shown, aside, out, note] = frame;
    const before = moments.at(-1);
    const move = moments.length - 1;
    const handOf = (owner) => (hands && owner in hands ? cardsIn(hands[owner]) : before.hands[owner]);
    if (laid) laidSoFar.push({ seat, claim: laid[0], ...faces(laid[1], laid[2]) });
    moments.push({
      move, seat, action, note,
      ms: ms ?? null,
      lines: (lines ?? []).map(([text, insider, secret]) => ({ text, insider, secret })),
      hands: replay.bots.map((_, owner) => handOf(owner)),
      pile: laidSoFar.slice(laidSoFar.length - (plays ?? before.pile.length)),
      stock: stock ?? before.stock,
      aside: aside ?? before.aside,
      out: out ?? before.out,
      shown: shown && { ...laidSoFar.at(-1), truthful: shown[0], ...faces(shown[1], shown[2]) },
      faults: replay.faults.filter((fault) => moveOf(fault) === move),
      forfeited: replay.faults.filter((fault) => moveOf(fault) <= move).map((fault) => fault.seat),
      isLast: move === lastMove,
    });
  }
  return moments;
}

/** Whether `view`, a seat or null for all cards, sees what `seat` keeps to itself. */
const sees = (view, seat) => view === null || view === seat;
