// The columns that a leaderboard can have. Those with `first` sort, in that direction at first.
"use strict";

const VERDICTS = { worse: -1, undecided: 0, better: 1 };

const figure = (key, label, show) => ({ key, label, first: "descending", cell: (row) => show(row[key]) });

function rankChange(places) {
  if (!places) return h("span.muted", { title: "The same rank" }, "=");
  const [way, sign] = places > 0 ? ["up", "▲"] : ["down", "▼"];
  return h(`span.${way}`, { title: `${count(Math.abs(places), "place")} ${way}` }, sign, Math.abs(places));
}

const COLUMNS = {
  rank: {
    key: "rank", label: "#", first: "ascending",
    cell: (row) => [row.rank, h("span.close",
      row.close_to_next && h("abbr", { title: "Too close to call against the next bot" }, "≈"))],
  },
  name: {
    key: "name", label: "Bot", first: "ascending",
    cell: (row, ofFinal) => [
      botLink(row.name),
      row.is_baseline && h("span.tag", "baseline"),
      row.final_rank && !ofFinal && [h("span.tag.good", "finalist"), h("span.tag", `round robin #${row.round_robin_rank}`)],
      row.kept_from_run && h("span.tag.warning", "older version"),
      row.provisional && h("span.tag.provisional", "provisional"),
    ],
  },
  rating: {
    key: "rating", label: "Rating", first: "descending",
    cell: (row) => [h("b", rating(row.rating)), h("small", row.low < row.high ? range(row) : "fixed")],
  },
  interval: { key: "interval", label: "95% interval" },
  change: {
    key: "rating_change", label: "Change", first: "descending",
    cell: (row) => (row.rank_change === null
      ? h("span.muted", "new")
      : [rankChange(row.rank_change), " ", h("span.points", signed(row.rating_change))]),
  },
  verdict: {
    key: "vs_baseline", label: "Vs baseline", first: "descending",
    value: (row) => VERDICTS[row.vs_baseline] ?? 0,
    cell: (row) => row.vs_baseline && h(`span.${row.vs_baseline}`, row.vs_baseline),
  },
  figures: [
    figure("games", "Games", whole),
    figure("score", "Score", score),
    figure("win_rate", "Wins", percent),
    figure("loss_rate", "Paskahousu", percent),
    figure("faults", "Faults", whole),
  ],
};

/** `optional` names the columns that only some leaderboards have. */
const columnsWith = (optional) =>
  ["rank", "name", "rating", "interval", ...optional, "figures"].flatMap((key) => COLUMNS[key] ?? []);
