// Playing cards.
"use strict";

const FACE_DOWN = "??";
const SUITS = {
  C: ["♣", "clubs"],
  D: ["♦", "diamonds"],
  H: ["♥", "hearts"],
  S: ["♠", "spades"],
};

const rankLabel = (rank) => (rank === "T" ? "10" : rank);
const suitSign = (card) => `${SUITS[card[1]][0]}\ufe0e`; // as text, and not as an emoji

/** `isFalse`: it is not what was claimed. */
function cardFace(card, isFalse = false) {
  if (card === FACE_DOWN) return h("span.card.back", { "data-card": card });
  const [rank, suit] = card;
  const label = `${rankLabel(rank)} of ${SUITS[suit][1]}${isFalse ? ", not as claimed" : ""}`;
  return h(`span.card.${SUITS[suit][1]}${isFalse ? ".false" : ""}`,
    { "data-card": card, role: "img", "aria-label": label },
    h("b", rankLabel(rank)), h("i", suitSign(card)));
}

function cardInText(card) {
  return h(`span.pip.${SUITS[card[1]][1]}`, rankLabel(card[0]), suitSign(card));
}
