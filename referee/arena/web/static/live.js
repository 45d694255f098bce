// Keeps a page up to date: each part marked `data-live` is replaced when the server's differs.
"use strict";

const live = (() => {
  const SOON_MS = 1500; // while a part is marked `data-busy`
  const USUAL_MS = 6000;
  const parts = (page) => [...page.querySelectorAll("[data-live]")];
  const served = new Map(parts(document).map((part) => [part.id, part.outerHTML]));
  let timer = null;
  let latest = 0;

  function showLocalTimes() {
    const style = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
    for (const time of document.querySelectorAll("time")) {
      const full = time.closest(".phase") && { year: "numeric", timeZoneName: "short" };
      time.textContent = new Date(time.dateTime).toLocaleString("en-GB", { ...style, ...full });
    }
  }

  function replace(part) {
    const old = document.getElementById(part.id);
    // A file chooser that is open would lose its input.
    if (!old || served.get(part.id) === part.outerHTML || old.querySelector("input:focus")) return;
    served.set(part.id, part.outerHTML);
    const scrolled = old.querySelector(".scroller")?.scrollTop;
    const focused = [...old.querySelectorAll("a, button")].indexOf(document.activeElement);
    old.replaceWith(part);
    part.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
    if (scrolled) part.querySelector(".scroller")?.scrollTo(0, scrolled);
  }

  // What is being read stays where it is, when a part above it grows or shrinks.
  function keepingPlace(change) {
    const topOf = (id) => document.getElementById(id).getBoundingClientRect().top;
    const read = scrollY && parts(document).find((part) => part.getBoundingClientRect().bottom > 1);
    const before = read && topOf(read.id);
    change();
    if (read && !document.getElementById(read.id).hidden) scrollBy(0, topOf(read.id) - before);
  }

  async function refresh() {
    const mine = ++latest;
    try {
      const response = await fetch(served.size > 1 ? location.pathname + location.search : "/phase");
      if (response.status === 401) return location.reload();
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (mine !== latest) return;
      keepingPlace(() => {
        parts(page).forEach(replace);
        showLocalTimes();
      });
      document.body.classList.toggle("offline", !response.ok);
    } catch {
      document.body.classList.add("offline");
    }
    wait();
  }

  function wait() {
    clearTimeout(timer);
    const pause = document.querySelector("[data-busy]") ? SOON_MS : USUAL_MS;
    timer = setTimeout(() => document.hidden || refresh(), pause);
  }

  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  showLocalTimes();
  wait();
  return { refresh };
})();
