// bot.html
"use strict";

const field = provided.get("field");
const replays = provided.get("replays");

const wantedBot = () => tournament.only_bot ?? address().get("bot");

async function showBot() {
  const name = wantedBot();
  const bot = pageKeys.has(name) ? await load(`bots/${pageKeys.get(name)}`) : null;
  if (name !== wantedBot()) return;
  $("#missing").hidden = Boolean(bot);
  $("#bot").hidden = !bot;
  setTitle(bot ? name : "No such bot");
  if (!bot) return;

  const { row, left_out: leftOut, kept } = bot;
  showHeading(name, bot);
  fill($("#standing"), row?.games > 0 && standing(bot));
  fill($("#refusal"), leftOut && refusal("Why it did not play", leftOut),
    kept && refusal("It plays an older version", kept,
      `These results are of the version from run ${kept.run}, since the latest one does not work. `));
  $("#unplayed").hidden = row?.games !== 0;
  $("#figures").hidden = !row?.games;
  if (row?.games) showFigures(bot);
  returnToPlace();
}

function refusal(title, { reason, next_step: nextStep, in_full: inFull }, preface) {
  return h("section", h("h2", title),
    h("p.prose", preface, withCode(reason)),
    inFull && h("pre", { tabindex: 0 }, inFull),
    h("p.prose", h("strong", "Next step: "), withCode(nextStep),
      !inFull && " The organiser can also send you the reason in full."));
}

function rankInWords({ row, ranked }) {
  if (!row) return "Left out";
  if (!row.games) return "Unranked";
  const when = [!tournament.complete && "so far", tournament.earlier && `in run ${tournament.run}`];
  return [`Rank ${row.rank} of ${ranked}`, ...when.filter(Boolean)].join(" ");
}

function showHeading(name, bot) {
  const link = (other, before, after) => pageKeys.has(other) &&
    h("a", { href: botAddress(other) }, before, botName(other, short(other)), after);
  $("#rank").textContent = rankInWords(bot);
  fill($("#pager"), link(bot.above, "←"), link(bot.below, null, "→"));
  setHeading(name);
  fill($("#origin"), bot.alias && `In public: ${bot.alias}. `, bot.origin && h("code", bot.origin));
}

function totals(row) {
  return h("dl.totals", facts([
    [row.provisional ? "Provisional rating" : "Rating", COLUMNS.rating.cell(row)],
    ...COLUMNS.figures.map(({ label, cell }) => [label, cell(row)]),
  ]));
}

function standing({ row, final, since, baseline }) {
  const inFinal = final?.rows.find(({ name, games }) => name === row.name && games);
  const against = { better: "Better than", worse: "Worse than", undecided: "Not told apart from" };
  const moved = row.rank_change > 0 ? "up" : "down";
  return [
    inFinal && [h("h2.stage-name", `Final: rank ${inFinal.rank} of ${final.rows.length}`), totals(inFinal)],
    final && h("h2.stage-name", `Round robin: rank ${row.round_robin_rank}`),
    totals(row),
    h("ul.remarks", [
      row.is_baseline && "This is the baseline. Its rating is fixed, and the others are measured from it.",
      row.vs_baseline && [`${against[row.vs_baseline]} the baseline, `, botLink(baseline), "."],
      since && (row.rank_change === null ? `It had no games in run ${since.run}.` :
        `Since run ${since.run}${since.complete ? "" : ", which was partial"}: ` +
        (row.rank_change ? `${moved} ${count(Math.abs(row.rank_change), "place")}` : "the same rank") +
        `, rating ${signed(row.rating_change)}.`),
      final?.fillers.includes(row.name) && "It filled the tables of the final, and is not ranked there.",
    ].map((remark) => remark && h("li", remark))),
  ];
}

function showReview({ command, summary, findings = [] }) {
  fill($("#review-summary"), summary ??
    ["The organiser gets them with ", h("code.command", command)]);
  fill($("#findings"), findings.map(([sentence, evidence, better, { game, move }]) =>
    h("li", h("strong", sentence), h("p", evidence), h("p", "Better: ", better),
      h("a", { href: replayAddress(game, move) }, "Watch such a move"))));
}

function showFigures({ row, review, details, faults }) {
  $("#both-stages").hidden = details.games === row.games;
  $("#review").hidden = !review;
  if (review) showReview(review);
  fill($("#habits"), habitRows(details, field));

  const replayed = new Set(replays.map((game) => game.id));
  $("#faults-section").hidden = !faults.length;
  fill($("#faults"), faults.map((fault) => faultPanel(fault, replayed)));

  const overall = sum(details.by_bot_before.map((other) => other.score * other.games)) / details.games;
  fill($("#places"), Object.entries(details.places).map(placesPanel));
  fill($("#neighbours"),
    neighboursPanel("Who plays before it", details.by_bot_before, overall),
    neighboursPanel("Who plays after it", details.by_bot_after, overall));
  fill($("#time"), timePanels(details, field));
  showGames(replays, row.name, 8);
}

onAddress(showBot);
