// A moment in words, and what a private replay adds.
"use strict";

/** The engine's sentence, with seats as names and cards as pips. */
function sentence(text, bots) {
  const pieces = text.replace(/ \[(.*)\]/, ": $1").replace("× T", "× 10")
    .split(/(\{\d\}|\b[2-9TJQKA][CDHS]\b|a lie)/);
  return pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece === "a lie") return h("mark", piece);
    return piece[0] === "{" ? seatName(bots, Number(piece[1])) : cardInText(piece);
  });
}

function commentary(replay, moment, view) {
  const say = (text) => h("span.line", sentence(text, replay.bots));
  const lines = moment.lines.filter(({ text }) => !text.startsWith("The game ")); // see `result`
  const unannounced = { deal: "deals", accept: "accepts" }[moment.action];
  return [
    moment.faults.map(({ seat, kind, message }) => h("span.line.fault",
      h("span.tag.warning", kind), " ", seatName(replay.bots, seat),
      sees(view, seat) && message && [": ", withCode(message)])),
    unannounced && say(`{${moment.seat}} ${unannounced}.`),
    lines.map(({ text, insider, secret }) => say(secret && sees(view, insider) ? secret : text)),
    moment.note && sees(view, moment.seat) && h("span.line", h("q.note", moment.note)),
    moment.isLast && result(replay),
  ];
}

/** A line for each seat, since places in a sentence would be mistaken for the seats' numbers. */
function result({ bots, places, stalled }) {
  return h("span.line.result", stalled ? "The game has stalled." : "The game is over.",
    inFinishingOrder(places).map((seat) => h("span", h("small", shortPlace(places, seat)), seatName(bots, seat))));
}

function timeTaken({ action, ms }) {
  if (action === "deal") return "";
  return ms === null ? "autopilot" : duration(ms);
}

function evidence(replay, view) {
  const block = (title, text) => text && [h("h3", title), h("pre", { tabindex: 0 }, text)];
  const faults = replay.faults.filter((fault) => sees(view, fault.seat) && (fault.request || fault.log));
  const logs = Object.entries(replay.logs).filter(([seat]) => sees(view, Number(seat)));
  return [
    faults.map(({ seat, move, request, reply, log }) => h("details", { "data-move": move },
      h("summary", `The fault at move ${move}, of `, seatName(replay.bots, seat)),
      block("Request", request), block("Reply", reply), block("End of its log", log))),
    logs.map(([seat, log]) => h("details",
      h("summary", "The whole match's log of ", seatName(replay.bots, seat)),
      h("pre", { tabindex: 0 }, log))),
  ];
}
