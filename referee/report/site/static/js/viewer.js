// Moving through one replay, by mouse and by keys.
"use strict";

const PAUSE_MS = { accept: 350, pass: 500, challenge: 2000, other: 1100 };
const ADDRESS_DELAY_MS = 150; // browsers refuse a flood of changes to the URL

class Viewer {
  constructor() {
    this.replay = null;
    this.timer = null;
    $("#back").onclick = () => this.jump(this.at - 1);
    $("#forward").onclick = () => this.jump(this.at + 1);
    $("#play").onclick = () => this.toggle();
    $("#next-challenge").onclick = () => this.jump(this.nextChallenge());
    $("#scrub").oninput = (event) => this.jump(Number(event.target.value));
    addEventListener("keydown", (event) => this.onKey(event));
  }

  /** A null `move` is the deal, and a null `seat` shows all that the replay holds. */
  open(replay, move, seat) {
    this.close();
    this.replay = replay;
    this.moments = momentsOf(replay);
    this.last = this.moments.length - 1;
    this.challenges = this.moments.flatMap((moment, at) => (moment.shown ? [at] : []));
    this.views = replay.seat === null ? [null, ...replay.bots.keys()] : [replay.seat];

    const label = (view) => (view === null ? "All cards" : ["As ", botName(replay.bots[view])]);
    this.pressView = makeSwitch(
      $("#views"), this.views.map((view) => [view, label(view)]), (view) => this.lookAs(view));
    $("#game-id").textContent = replay.id;
    $("#scrub").max = this.last;
    fill($("#marks"), this.moments.map((moment, at) => (moment.shown || moment.faults.length > 0) &&
      h(moment.faults.length ? "span.fault" : "span", { "--at": at / this.last })));
    this.at = move === null ? 0 : move + 1;
    this.lookAs(this.views.includes(seat) ? seat : this.views[0]);
  }

  close() {
    this.pause();
    clearTimeout(this.addressTimer);
    this.replay = null;
  }

  lookAs(view) {
    this.view = view;
    this.pressView(view);
    $("#views").scrollLeft = $("#views [aria-pressed=true]").offsetLeft - innerWidth / 3;
    fill($("#moves"), this.moments.map((moment, at) =>
      h("li", { "data-action": moment.action,
        onclick: () => this.jump(at) },
        h("span.number", at > 0 && moment.move),
        h("span", commentary(this.replay, moment, view)),
        h("span.time", timeTaken(moment)))));
    fill($("#evidence"), evidence(this.replay, view));
    this.show(this.at);
  }

  show(at) {
    this.at = Math.max(0, Math.min(at, this.last));
    const moment = this.moments[this.at];
    const position = this.at ? `Move ${moment.move}` : "The deal";
    drawTable($("#felt"), this.replay, moment, this.view);
    fill($("#caption"), commentary(this.replay, moment, this.view));
    fill($("#position"), h("b", position), h("span", timeTaken(moment)));
    $("#scrub").value = this.at;
    $("#scrub").setAttribute("aria-valuetext", position);
    // Not `disabled`, which would drop the keyboard's focus.
    $("#back").ariaDisabled = this.at === 0;
    $("#forward").ariaDisabled = this.at === this.last;
    $("#next-challenge").ariaDisabled = this.nextChallenge() === this.at;
    this.followInList();

    const state = { game: this.replay.id, move: this.at ? moment.move : null, seat: this.view };
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(
      () => history.replaceState(null, "", hashOf(state)), ADDRESS_DELAY_MS);
  }

  followInList() {
    const list = $("#moves");
    const entry = list.children[this.at];
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    entry.setAttribute("aria-current", "step");
    list.scrollTop = entry.offsetTop - (list.clientHeight - entry.clientHeight) / 2;
  }

  jump(at) {
    this.pause();
    this.show(at);
  }

  nextChallenge() {
    return this.challenges.find((at) => at > this.at) ?? this.at;
  }

  previousChallenge() {
    return this.challenges.findLast((at) => at < this.at) ?? this.at;
  }

  toggle() {
    if (this.timer !== null) return this.pause();
    $("#play").textContent = "Pause";
    this.playFrom(this.at === this.last ? 0 : this.at + 1);
  }

  playFrom(at) {
    this.show(at);
    if (at === this.last) return this.pause();
    const pause = PAUSE_MS[this.moments[at].action] ?? PAUSE_MS.other;
    this.timer = setTimeout(() => this.playFrom(at + 1), pause);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    $("#play").textContent = "Play";
  }

  onKey(event) {
    if (!this.replay || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && event.target.closest("button, summary")) return; // it presses them
    const act = {
      "arrowleft": () => this.jump(event.shiftKey ? this.previousChallenge() : this.at - 1),
      "arrowright": () => this.jump(event.shiftKey ? this.nextChallenge() : this.at + 1),
      "home": () => this.jump(0),
      "end": () => this.jump(this.last),
      " ": () => this.toggle(),
      "v": () => this.lookAs(this.views[(this.views.indexOf(this.view) + 1) % this.views.length]),
    }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
