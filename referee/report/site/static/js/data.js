// The report's data. Each file under data/ is a script that calls `provide`.
"use strict";

const provided = new Map();

function provide(name, data) {
  provided.set(name, data);
}

/** Resolves to whether the file came. */
function runScript(src) {
  return new Promise((resolve) => {
    const done = ({ type, target }) => {
      target.remove();
      resolve(type === "load");
    };
    document.head.append(h("script", { src, onload: done, onerror: done }));
  });
}

// A report is written again to the same address, so its data never comes from the browser's cache.
const dataAddress = (name) => `data/${name}.js?${Date.now()}`;

/** If the server does not answer, the data stays as it was. */
const reload = (name) => runScript(dataAddress(name));

/** The data, or null if there is no such file. */
async function tryToLoad(name) {
  if (provided.has(name)) return provided.get(name);
  const { edition } = tournament;
  await Promise.all([name, ...(edition ? ["tournament"] : [])].map(reload));
  if (provided.get("tournament").edition !== edition) await new Promise(() => location.reload());
  return provided.get(name) ?? null;
}

async function load(name) {
  const data = await tryToLoad(name);
  if (data) return data;
  const message = `The file data/${name}.js is missing. Copy the whole report folder.`;
  $("#notices").append(h("p.notice", { role: "alert" }, message));
  throw new Error(message);
}

// Written, not appended, so that the page's other scripts wait for these.
for (const name of document.currentScript.dataset.first?.split(" ") ?? []) {
  document.write(`<script src="${dataAddress(name)}"><\/script>`);
}
