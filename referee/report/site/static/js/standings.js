// A leaderboard's table: ratings on a common axis, and columns that sort.
"use strict";

class Standings {
  constructor(table, ofFinal = false) {
    Object.assign(this, { table, ofFinal });
    this.columns = [];
    this.sortedBy = COLUMNS.rank;
    this.direction = "ascending";
    this.axis = h("div.axis", { "aria-hidden": "true" });
    this.headings = h("tr");
    this.body = h("tbody");
    fill(table, h("thead", this.headings), this.body);
  }

  heading(column) {
    const content = column.first
      ? h("button", { onclick: () => this.sortBy(column) }, column.label)
      : [h("span.unseen", column.label), this.axis];
    return h(`th.${column === COLUMNS.name ? "bot" : column.key}`, { scope: "col" }, content);
  }

  /** Draws those of `rows` that are `wanted`, on an axis for them all. */
  show(rows, columns, wanted) {
    if (columns.some((column, index) => column !== this.columns[index])) {
      fill(this.headings, columns.map((column) => this.heading(column)));
    }
    Object.assign(this, { rows, columns, wanted });
    const rated = rows.filter((row) => row.games);
    const low = rated.length ? Math.min(...rated.map((row) => row.low)) : 1400;
    const high = rated.length ? Math.max(...rated.map((row) => row.high)) : 1600;
    this.at = (value) => (value - low) / (high - low || 1);
    this.ticks = roundNumbers(low, high);
    fill(this.axis, this.ticks.map((tick) => h("span", { "--at": this.at(tick) }, tick)));
    this.draw();
  }

  sortBy(column) {
    const opposite = this.direction === "ascending" ? "descending" : "ascending";
    this.direction = column === this.sortedBy ? opposite : column.first;
    this.sortedBy = column;
    this.draw();
  }

  /** Whichever way it sorts, bots without games come last, and just before them any with no such figure. */
  compare(a, b) {
    const { key, value = (row) => row[key] } = this.sortedBy;
    const lack = (row) => (!hasFigure(row, this.sortedBy) ? 2 : value(row) === null ? 1 : 0);
    const difference = key === "name" ? inNameOrder(a.name, b.name) : value(a) - value(b);
    return lack(a) - lack(b) || (this.direction === "ascending" ? difference : -difference);
  }

  draw() {
    const order = this.rows.filter((row) => this.wanted(row.name)).sort((a, b) => this.compare(a, b));
    this.table.classList.toggle("in-order", this.rows.every((row, index) => row === order[index]));
    this.columns.forEach((column, index) => this.headings.children[index]
      .setAttribute("aria-sort", column === this.sortedBy ? this.direction : "none"));
    fill(this.body, order.map((row) => this.row(row)));
  }

  row(row) {
    const cell = (column) => {
      if (column === COLUMNS.name) return h("th.bot", { scope: "row" }, column.cell(row, this.ofFinal));
      if (column === COLUMNS.interval) return h("td.interval", this.interval(row));
      return h(`td.${column.key}`, { "data-zero": !row[column.key] }, hasFigure(row, column) ? column.cell(row) : "–");
    };
    const above = this.rows[this.rows.indexOf(row) - 1];
    const line = h("tr", this.columns.map(cell));
    line.classList.toggle("joins-next", row.close_to_next);
    line.classList.toggle("joins-previous", Boolean(above?.close_to_next));
    return line;
  }

  interval(row) {
    const label = row.games ? `${rating(row.low)} to ${rating(row.high)}` : "no games";
    return h("div.plot", { role: "img", "aria-label": label, title: label },
      this.ticks.map((tick) => h("span.grid", { "--at": this.at(tick) })),
      row.games > 0 && [
        h("span.range", { "--at": this.at(row.low), "--to": this.at(row.high) }),
        h("span.estimate", { "--at": this.at(row.rating) }),
      ]);
  }
}

/** A finalist has its rank from the final, even with no game of the round robin at this size. */
const hasFigure = (row, column) => row.games > 0 || (column === COLUMNS.rank && row.final_rank !== null);

/** At most four, evenly spaced. */
function roundNumbers(low, high) {
  const steps = [1, 2, 5, 10, 20, 50, 100, 200, 250, 500, 1000];
  const step = steps.find((length) => high - low < 4 * length) ?? 2000;
  const ticks = [];
  for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) ticks.push(tick);
  return ticks;
}
