// Entering, uploading and giving orders. Each goes with a header, which no other site can send.
"use strict";

const problem = document.getElementById("problem");

function complain(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

// What comes of it is in `#latest`, which a small screen may not have in view.
async function send(address, body) {
  await post(address, body);
  if (problem.hidden) document.getElementById("latest").scrollIntoView();
}

async function post(address, body = null, headers = { "X-Form-Key": document.body.dataset.formKey }) {
  complain("");
  try {
    const response = await fetch(address, { method: "POST", headers, body });
    const answer = await response.json().catch(() => null);
    if (!response.ok) complain(answer?.detail ?? `It was refused, with status ${response.status}.`);
    else if (answer?.next) return location.replace(answer.next);
  } catch {
    complain("That did not get through. Check your connection, and try again.");
  }
  await live.refresh();
}

function enter(linkOrToken) {
  const token = encodeURIComponent(linkOrToken.split("#").pop().trim());
  post("/enter", null, { Authorization: `Bearer ${token}` });
}

function enterByLink() {
  if (location.pathname !== "/enter" || !location.hash) return;
  const token = location.hash;
  history.replaceState(null, "", location.pathname);
  enter(token);
}

async function upload(files, isFolder) {
  const drop = document.getElementById("drop");
  if (!drop || !files.length) return;
  if (isFolder || files.length > 1) return complain("Send one file. Put a folder in a zip first.");
  if (files[0].size > Number(drop.dataset.limit)) return complain(drop.dataset.tooLarge);
  const form = new FormData();
  form.append("file", files[0]);
  document.activeElement.blur();
  document.body.classList.add("sending");
  await send("/api/submissions", form);
  document.body.classList.remove("sending");
}

function practise(form) {
  const chosen = new FormData(form);
  send(form.action, JSON.stringify({ against: chosen.getAll("against"), submission: chosen.get("submission") }));
}

function order(form) {
  const address = new URL(form.action);
  for (const { name, type, value } of form.querySelectorAll("input")) {
    address.searchParams.set(name, type === "datetime-local" ? new Date(value).toISOString() : value);
  }
  post(address);
}

addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.id === "enter") enter(document.getElementById("token").value);
  else if (form.id === "practise") practise(form);
  else if (!form.dataset.ask || confirm(form.dataset.ask)) order(form);
});

addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  upload([...target.files], false);
  target.value = ""; // so that the same file, once mended, can be chosen again
});

// Anywhere on the page, since a near miss would otherwise open the file in the browser.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!document.getElementById("drop")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    const { files, items } = event.dataTransfer;
    if (name === "drop") upload([...files], items[0]?.webkitGetAsEntry()?.isDirectory);
  });
}

addEventListener("hashchange", enterByLink);
enterByLink();
