// The report's data. Each file under data/ is a script that calls `provide`.
"use strict";

const provided = new Map();

function provide(name, data) {
  provided.set(name, data);
}

async function load(name) {
  if (!provided.has(name)) {
    await new Promise((resolve, reject) => {
      const fail = () => {
        const message = `The file data/${name}.js is missing. Copy the whole report folder.`;
        $(".masthead").after(h("p.notice", { role: "alert" }, message));
        reject(new Error(message));
      };
      document.head.append(h("script", { src: `data/${name}.js`, onload: resolve, onerror: fail }));
    });
  }
  return provided.get(name);
}
