// index.html
"use strict";

const standings = new Standings($("#standings"));

const pressSize = makeSwitch(
  $("#sizes"),
  [["all", "All tables"], ...tournament.table_sizes.map((size) => [size, `${size} players`])],
  (players) => { location.hash = hashOf({ players }); });

function chosenSize() {
  return tournament.table_sizes.find((size) => size === Number(address().get("players"))) ?? "all";
}

async function showBoard() {
  const size = chosenSize();
  const board = await load(`boards/${size}`);
  if (size !== chosenSize()) return;
  pressSize(size);
  fill($("#totals"), facts([
    ["Bots", whole(board.rows.length)],
    ["Matches", whole(board.matches)],
    ["Games", whole(board.games)],
    ["Stalled", whole(board.stalled)],
  ]));
  standings.show(board.rows);
  $("#method").textContent = board.method;
  $("#close-legend").hidden = !board.rows.some((row) => row.games && row.close_to_next);
  $("#head-to-head").hidden = !board.games;
  drawHeatmap($("#heatmap"), board);
}

function showContest() {
  const { caveats, excluded, terms, seed, seed_hash, digest } = tournament;
  setTitle("Leaderboard");
  $("#name").textContent = tournament.name;
  $("#sizes").hidden = tournament.table_sizes.length < 2;
  fill($("#caveats"), caveats.map(([headline, text]) =>
    h("p.notice", h("strong", headline), " ", text)));

  $("#left-out").hidden = !excluded.length;
  fill($("#left-out ul"), excluded.map(({ name, reason, origin, output }) =>
    h("li", h("p", h("strong", h("bdi", name)), origin && h("code", origin)), h("p.muted", reason),
      output && h("pre", { tabindex: 0 }, output))));

  fill($("#terms"), Object.entries(terms).map(([title, entries]) =>
    h("div.panel", h("h3", title), h("dl.facts", facts(Object.entries(entries))))));
  $("#contest-yaml").textContent = tournament.contest_yaml;
  fill($("#hashes"), facts([
    ["Seed", seed === null ? "Not revealed" : h("code", seed)],
    ["Seed hash (SHA-256)", h("code", seed_hash)],
    ["Results digest", h("code", digest)],
  ]));
}

showContest();
onAddress(showBoard);
