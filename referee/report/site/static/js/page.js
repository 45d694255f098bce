// What all pages share: the masthead, and addresses. A page's state follows the `#` of its URL.
"use strict";

const tournament = provided.get("tournament");

const address = () => new URLSearchParams(location.hash.slice(1));

function hashOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== null))}`;
}

/** Runs `show` now, and whenever the address changes. */
function onAddress(show) {
  addEventListener("hashchange", show);
  show();
}

function setTitle(title) {
  document.title = `${title} · ${tournament.name}`;
}

const botAddress = (name) => `bot.html${hashOf({ bot: name })}`;
const replayAddress = (game, move = null) => `replay.html${hashOf({ game, move })}`;
const botName = (name) => h("bdi.name", { title: name }, name);
const botLink = (name) => h("a.name", { href: botAddress(name), title: name, dir: "auto" }, name);

function replayCommand(game) {
  const run = tournament.run ? ` --run ${tournament.run}` : "";
  return h("code.command", `referee replay DIR ${game}${run} `, h("span", "--html game.html"));
}

$("#home").textContent = tournament.name;
$("#private").hidden = !tournament.private;
if (tournament.only_game) {
  $("#home").removeAttribute("href");
  $(".masthead nav").remove();
}
