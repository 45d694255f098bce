// index.html
"use strict";

let contest = provided.get("contest");
const standings = new Standings($("#standings"));
const finalStandings = new Standings($("#final-standings"), true);

const pressSize = makeSwitch(
  $("#sizes"),
  [["all", "All tables"], ...contest.table_sizes.map((size) => [size, `${size} players`])],
  (players) => { location.hash = hashOf({ players, find: address().get("find") }); });

function chosenSize() {
  return contest.table_sizes.find((size) => size === Number(address().get("players"))) ?? "all";
}

/** Whether a name has every word of the search, whatever its case and accents. */
function isFound(name) {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain($("#search").value).split(/\s+/).every((word) => plain(name).includes(word));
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
  showStandings(board);
  showLegend(board);
  $("#head-to-head").hidden = !board.games;
  drawHeatmap($("#heatmap"), board);
}

function showStandings({ rows, final, since, baseline }) {
  const optional = [since && "change", baseline && "verdict"];
  standings.show(rows, columnsWith(optional), isFound);
  $("#final").hidden = !final?.rows.some((row) => isFound(row.name));
  if (final) finalStandings.show(final.rows, columnsWith([]), isFound);

  const alsoFound = $("#search").value.trim() ? contest.left_out.filter(([name]) => isFound(name)) : [];
  fill($("#found"),
    !rows.some((row) => isFound(row.name)) && h("p", "No bot that played has such a name."),
    alsoFound.map(([name]) => h("p", botLink(name), " was left out.")));
}

function showLegend({ rows, final, since, baseline, method }) {
  const some = (flag) => rows.some((row) => row.games && row[flag]);
  $("#method").textContent = method;
  $("#close-legend").hidden = !some("close_to_next");
  $("#provisional-legend").hidden = !some("provisional");
  for (const text of document.querySelectorAll(".after-final")) text.hidden = !final?.matches;
  fill($("#baseline-legend"), baseline && [botName(baseline), " is the baseline, fixed at 1500. " +
    "A bot is better or worse only if the interval of its difference from the baseline leaves out zero."]);
  fill($("#since-legend"), since && [
    `Change is of rank and rating since run ${since.run}${since.complete ? "" : ", which was partial"}. ` +
      "A new bot had no games then.",
    !baseline && " With no baseline, a rating also moves when the other bots change.",
  ]);
  fill($("#final-lead"), final && [
    final.matches < final.planned_matches && `${whole(final.matches)} of `,
    `${count(final.planned_matches, "match")} among the best of the round robin, rated by these games alone.`,
    final.fillers.map((name) => [" ", botLink(name), " fills the tables, and is not ranked here."]),
  ]);
}

/** A section of entries with what kept each from playing, and a line at the top that leads to it. */
function showRefusals(section, entries, headline) {
  section.hidden = !entries.length;
  fill(section.querySelector("ul"), entries.map(([name, reason, nextStep]) =>
    h("li", h("strong", botLink(name)), h("p", withCode(reason)), h("p.muted", withCode(nextStep)))));
  const go = (event) => {
    event.preventDefault();
    section.scrollIntoView();
  };
  const entriesText = `${whole(entries.length)} ${entries.length === 1 ? "entry" : "entries"}`;
  return entries.length > 0 &&
    notice([`${entriesText} ${headline}.`, h("a", { href: `#${section.id}`, onclick: go }, "See why")]);
}

function showContest() {
  const { caveats, left_out: leftOut, kept, terms, audit, verify } = contest;
  setTitle("Leaderboard");
  setHeading(tournament.name);
  $("#sizes").hidden = contest.table_sizes.length < 2;
  fill($("#caveats"), caveats.map(notice),
    showRefusals($("#left-out"), leftOut, "left out"),
    showRefusals($("#kept"), kept, "on an older version"));
  fill($("#terms"), Object.entries(terms).map(([title, entries]) =>
    h("div.panel", h("h3", title), h("dl.facts", facts(Object.entries(entries))))));
  $("#contest-yaml").textContent = contest.contest_yaml;
  $("#bundle").hidden = !verify;
  $("#no-bundle").hidden = Boolean(verify);
  $("#verify").textContent = verify;
  fill($("#hashes"), facts(Object.entries(audit).map(([term, value]) => [term, h("code", value)])));
}

async function refresh() {
  const names = ["tournament", "contest", `boards/${chosenSize()}`];
  const state = () => JSON.stringify(names.map((name) => provided.get(name)));
  const before = state();
  await Promise.all(names.map(reload));
  if (state() === before) return;
  for (const size of ["all", ...contest.table_sizes]) {
    if (!names.includes(`boards/${size}`)) provided.delete(`boards/${size}`);
  }
  contest = provided.get("contest");
  showMasthead();
  showContest();
  await showBoard();
}

async function keepFresh() {
  while (tournament.refresh_seconds) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * tournament.refresh_seconds));
    if (!document.hidden) await refresh().catch(reportError);
  }
}

$("#search").oninput = async ({ target }) => {
  amendAddress({ find: target.value || null });
  showStandings(await load(`boards/${chosenSize()}`));
};

showContest();
onAddress(() => {
  $("#search").value = address().get("find") ?? "";
  showBoard();
});
keepFresh();
