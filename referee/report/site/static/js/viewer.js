// Moving through one replay, by mouse and by keys.
"use strict";

const PAUSE_MS = { accept: 350, pass: 500, challenge: 2000, other: 1100 };
const ADDRESS_DELAY_MS = 150; // browsers refuse a flood of changes to the URL

class Viewer {
  constructor() {
    this.replay = null;
    this.timer = null;
    const steps = {
      "#previous-challenge": () => this.previousChallenge(),
      "#back": () => this.at - 1,
      "#forward": () => this.at + 1,
      "#next-challenge": () => this.nextChallenge(),
    };
    for (const [button, target] of Object.entries(steps)) {
      $(button).onpointerdown = () => this.pause(); // or playback could move on under the finger
      $(button).onclick = () => this.jump(target());
    }
    $("#play").onclick = () => this.toggle();
    $("#scrub").oninput = (event) => this.jump(Number(event.target.value));
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("keyup", (event) => this.replay && event.key === " " && event.preventDefault());
  }

  /** A null `move` is the deal, and a null `seat` shows all that the replay holds. */
  open(replay, move, seat) {
    this.close();
    this.replay = replay;
    this.moments = momentsOf(replay);
    this.last = this.moments.length - 1;
    this.challenges = this.moments.flatMap((moment, at) => (moment.shown ? [at] : []));
    this.views = replay.seat === null ? [null, ...replay.bots.keys()] : [replay.seat];

    tellApart(replay.bots);
    const label = (view) => (view === null ? "All cards" : ["As ", seatName(replay.bots, view)]);
    fill($("#seats"), replay.bots.map((name, at) => h("li.seated", seatNumber(at), botLink(name))));
    this.pressView = makeSwitch(
      $("#views"), this.views.map((view) => [view, label(view)]), (view) => this.lookAs(view));
    $("#views").classList.toggle("crowded", replay.bots.map(short).join("").length > 55);
    $("#game-id").textContent = replay.id;
    $("#scrub").max = this.last;
    this.at = move === null ? 0 : move + 1;
    this.lookAs(this.views.includes(seat) ? seat : this.views[0]);
  }

  close() {
    this.replay = null;
    this.pause();
    clearTimeout(this.addressTimer);
  }

  lookAs(view) {
    this.view = view;
    this.pressView(view);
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
    $("#previous-challenge").ariaDisabled = this.previousChallenge() === this.at;
    this.showKnown();
    this.followInList();
    this.followInAddress();
  }

  /** A seat does not know what is to come. */
  showKnown() {
    const known = this.view === null ? this.last : this.at;
    [...$("#moves").children].forEach((entry, at) => { entry.hidden = at > known; });
    for (const fault of $("#evidence").querySelectorAll("[data-move]")) {
      fault.hidden = known < this.last && Number(fault.dataset.move) >= known;
    }
    fill($("#marks"), this.moments.slice(0, known + 1).map((moment, at) =>
      (moment.shown || moment.faults.length > 0) &&
      h(moment.faults.length ? "span.fault" : "span", { "--at": at / this.last })));
  }

  /** Not during playback: a change of address can overtake the browser's Back, and undo it. */
  followInAddress() {
    clearTimeout(this.addressTimer);
    if (this.timer !== null) return;
    const from = location.hash;
    const to = hashOf({ game: this.replay.id, move: this.at ? this.at - 1 : null, seat: this.view });
    if (to === from) return;
    this.addressTimer = setTimeout(
      () => location.hash === from && history.replaceState(null, "", to), ADDRESS_DELAY_MS);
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
    const pause = PAUSE_MS[this.moments[at].action] ?? PAUSE_MS.other;
    this.timer = setTimeout(() => this.playFrom(at + 1), pause);
    this.show(at);
    if (at === this.last) this.pause();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    $("#play").textContent = "Play";
    if (this.replay) this.followInAddress();
  }

  onKey(event) {
    if (!this.replay || event.altKey || event.ctrlKey || event.metaKey) return;
    const act = {
      "arrowleft": () => this.jump(event.shiftKey ? this.previousChallenge() : this.at - 1),
      "arrowright": () => this.jump(event.shiftKey ? this.nextChallenge() : this.at + 1),
      "home": () => this.jump(0),
      "end": () => this.jump(this.last),
      " ": () => event.repeat || this.toggle(), // wherever the focus is; Enter presses a button
      "v": () => this.lookAs(this.views[(this.views.indexOf(this.view) + 1) % this.views.length]),
    }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
