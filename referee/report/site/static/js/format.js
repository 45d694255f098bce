// Numbers for people. A figure that is null was not measured.
"use strict";

const orDash = (show) => (value) => (value === null ? "–" : show(value));

const whole = orDash((number) => Math.round(number).toLocaleString("en"));
const rating = (number) => number.toFixed(0);
const percent = orDash((share) => `${(100 * share).toFixed(1)}%`);
const megabytes = orDash((number) => `${Number(number.toFixed(1))} MB`);
const ordinal = (place) => ["1st", "2nd", "3rd", "4th", "5th"][place - 1];
const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const duration = orDash((ms) => {
  const [length, unit] = ms < 1000 ? [1, "ms"] : ms < 150000 ? [1000, "s"] : [60000, "min"];
  return `${Number((ms / length).toPrecision(3))} ${unit}`;
});
