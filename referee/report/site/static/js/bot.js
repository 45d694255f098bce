// bot.html
"use strict";

const board = provided.get("boards/all");
const replays = provided.get("replays");

async function showBot() {
  const name = address().get("bot");
  const index = tournament.bots.indexOf(name);
  const bot = index < 0 ? null : await load(`bots/${index}`);
  if (name !== address().get("bot")) return;
  $("#missing").hidden = Boolean(bot);
  $("#bot").hidden = !bot;
  setTitle(bot ? name : "No such bot");
  if (!bot) return;

  const position = board.rows.findIndex((row) => row.name === name);
  const row = board.rows[position];
  showHeading(row, position, bot.origin);
  $("#unplayed").hidden = row.games > 0;
  $("#figures").hidden = $("#totals").hidden = !row.games;
  if (row.games) showFigures(row, index, bot);
  scrollTo(0, 0);
}

function showHeading(row, position, origin) {
  const [above, below] = [board.rows[position - 1], board.rows[position + 1]];
  const link = (other, ...label) => h("a", { href: botAddress(other.name) }, label);
  $("#rank").textContent = row.games ? `Rank ${row.rank} of ${board.rows.length}` : "Unranked";
  fill($("#pager"),
    above && link(above, "←", botName(above.name)),
    below && link(below, botName(below.name), "→"));
  $("#name").textContent = row.name;
  fill($("#origin"), origin && h("code", origin));
  fill($("#totals"), facts([
    ["Rating", [rating(row.rating), h("small", `±${rating(row.high - row.rating)}`)]],
    ["Score", row.score.toFixed(3)],
    ["Wins", percent(row.win_rate)],
    ["Paskahousu", percent(row.loss_rate)],
    ["Games", whole(row.games)],
    ["Faults", whole(row.faults)],
  ]));
}

function showFigures(row, index, { findings, details, faults }) {
  const nothing = ["Nothing stands out.", "It has not faulted, and neither its lies nor its " +
    "challenges cost it clearly more than they cost the median bot."];
  fill($("#findings"), (findings.length ? findings : [nothing]).map(([headline, evidence]) =>
    h("li", h("strong", headline), h("span", evidence))));
  fill($("#habits"), habitRows(details, provided.get("field")));

  const replayed = new Set(replays.map((game) => game.id));
  $("#faults-section").hidden = !faults.length;
  fill($("#faults"), faults.map((fault) => faultPanel(fault, replayed)));

  fill($("#places"), Object.entries(details.places).map(placesPanel));
  fill($("#neighbours"),
    neighboursPanel("Who plays before it", details.by_bot_before, row.score),
    neighboursPanel("Who plays after it", details.by_bot_after, row.score));
  fill($("#time"), timePanels(details, row.games));
  fill($("#games"), gameList(replays, index, 8));
}

onAddress(showBot);
