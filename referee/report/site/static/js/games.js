// A list of replays.
"use strict";

/** The games of the bot with index `bot`, or with null everyone's. */
function gameList(games, bot, firstPage) {
  const chosen = games.filter((game) => bot === null || game.seats.includes(bot));
  if (!chosen.length) return h("p.lead", "There are no games yet.");
  const list = h("ul.games.rows.panel");
  const more = paged(list, chosen, (game) => gameEntry(game, bot), firstPage);
  return [list, more];
}

function gameEntry({ id, seats, places, moves, faults, stalled }, bot) {
  const order = [...seats.keys()].sort((a, b) => places[a] - places[b]);
  const finisher = (seat) => h(seats[seat] === bot ? "strong" : "span",
    h("small", places[seat]),
    botName(tournament.bots[seats[seat]]),
    faults.map(([who, kind]) => who === seat && h("span.tag.warning", kind)));
  return h("li", h("a", { href: replayAddress(id) },
    h("code", id),
    h("span.order", order.map(finisher), stalled && h("span.tag", "stalled")),
    h("span.muted", count(moves, "move"))));
}
