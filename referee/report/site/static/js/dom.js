// Building elements. Strings become text and never markup, so a bot's name or note is harmless.
"use strict";

const $ = (selector) => document.querySelector(selector);

/** `h("a.button", {href, onclick, "--x": 0.5}, "text", child)`. The attributes are optional. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the children. Arrays are flattened; null, undefined, false and "" are dropped. */
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A message of the referee's, with what it has in backticks as code. */
function withCode(message) {
  return message.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? h("code", piece) : piece));
}

/** Terms and values, for a `dl`. */
function facts(pairs) {
  return pairs.map(([term, value]) => h("div", h("dt", term), h("dd", value)));
}

/** Fills `group` with a button for each [value, label]. Returns a function that presses one. */
function makeSwitch(group, choices, onChoose) {
  const buttons = choices.map(([value, label]) =>
    h("button", { onclick: () => onChoose(value) }, label));
  fill(group, buttons);
  return (pressed) => buttons.forEach((button, index) =>
    button.setAttribute("aria-pressed", choices[index][0] === pressed));
}

/** Shows a long list in `list`, more with each click of the button that it returns. */
function paged(list, items, render, firstPage) {
  const more = h("button.more", { onclick: () => show(200) });
  function show(number) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + number).map(render));
    const left = items.length - list.children.length;
    more.textContent = `Show more (${whole(left)} left)`;
    more.hidden = !left;
  }
  show(firstPage);
  return more;
}
