// replay.html: the game that the address names, or else the list of them.
"use strict";

const viewer = new Viewer();
let lastList = null; // its address and its place, for the way back

const wantedGame = () => tournament.only_game ?? address().get("game");
const isGameId = (id) => /^[0-9a-f]+-\d+$/.test(id);

function numberInAddress(name) {
  const value = address().get(name);
  return /^\d+$/.test(value) ? Number(value) : null;
}

async function showReplay() {
  viewer.close();
  const id = wantedGame();
  const games = await load("replays");
  const replay = games.some((game) => game.id === id) ? await load(`games/${id}`)
    : tournament.any_game && isGameId(id) ? await tryToLoad(`games/${id}`) : null;
  if (id !== wantedGame()) return;
  $("#library").hidden = Boolean(replay);
  $("#viewer").hidden = !replay;
  setTitle(replay ? `Game ${id}` : "Replays");
  if (replay) viewer.open(replay, numberInAddress("move"), numberInAddress("seat"));
  else showLibrary(games, id);
  returnToPlace();
  // On a phone the sentence is below the table, and a link to a fault is a link to its sentence.
  if (replay && viewer.moments[viewer.at].faults.length) $("#caption").scrollIntoView({ block: "nearest" });
}

function showLibrary(games, missingId) {
  const { games: played, any_game: anyGame, only_bot: onlyBot } = tournament;
  $("#sample").hidden = played === null || anyGame;
  fill($("#sample"), games.length === played
    ? `Every game is here: ${whole(played)} in all.`
    : [`A sample of ${whole(games.length)} of the ${whole(played)} games, with examples ` +
      "of every bot and of each kind of fault that it made. The organiser can write any other with ",
      replayCommand("GAME"), "."]);

  // The address may come from anyone, so only a plain id goes into a command to be copied.
  $("#missing").hidden = missingId === null;
  fill($("#missing"), isGameId(missingId) && !anyGame
    ? ["That game is not in this report. To write it: ", replayCommand(missingId)]
    : "That address names no game.");

  const names = [...new Set(games.flatMap((game) => game.bots))].sort(inNameOrder);
  tellApart(names);
  const filter = fill($("#filter"), h("option", { value: "" }, "all bots"),
    names.map((name) => h("option", { value: name }, short(name))));
  filter.value = names.find((name) => name === (onlyBot ?? address().get("bot"))) ?? "";
  filter.parentElement.hidden = Boolean(onlyBot);
  filter.onchange = () => {
    amendAddress({ bot: filter.value || null });
    showGames(games, filter.value || null, 50);
  };
  showGames(games, filter.value || null, 50);
}

$("#games").addEventListener("click", () => {
  lastList = { hash: location.hash || "#", place: history.state };
});

$(".masthead [aria-current]")?.addEventListener("click", (event) => {
  if (!viewer.replay || !lastList || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState(lastList.place, "", lastList.hash);
  showReplay();
});

onAddress(showReplay);
