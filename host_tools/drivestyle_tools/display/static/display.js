// Polls /status and draws it.
import "./awake.js";
import { byId, element, write, writeFitted } from "./text.js";

const POLL_MS = 250;
const GIVE_UP_MS = 1000;
const SERVER_SILENCE_MS = 1700;
const RING_GAP = 0.8; // between shares, in hundredths of the ring
const MOST_CAUSES = 2;
const MOST_SHARES_IN_A_ROW = 3;

const known = (value) => value !== null && value !== undefined;

function toneClass(labels, name) {
  const label = labels.find((label) => label.name === name);
  return label ? `tone-${label.tone}` : "toneless";
}

// The word at the centre, and the reason below it.
function verdict(status) {
  if (status.state === "unknown") return ["Unknown", "No speed signal"];
  if (status.state !== "moving") return ["No data", "Waiting for the vehicle"];
  if (known(status.behaviour)) return [status.behaviour, ""];
  if (status.too_slow_to_judge) return ["Economy only", "Speed is read too seldom to score"];
  return ["Unknown", status.cruise_active ? "Cruise control is on" : "Too little to go on"];
}

function drawGauge(economy) {
  const gauge = byId("gauge");
  if (!known(economy)) return gauge.removeAttribute("aria-valuenow");
  gauge.style.setProperty("--economy", economy);
  gauge.getBoundingClientRect(); // a hidden needle is set now, before it is damped, so it appears in its place
  gauge.setAttribute("aria-valuenow", economy);
}

function drawDriving(status) {
  const moving = status.state === "moving";
  const [word, reason] = verdict(status);
  byId("driving").className = toneClass(status.labels, moving ? status.behaviour : null);
  byId("driving").classList.toggle("economy-only", moving && status.too_slow_to_judge && !known(status.behaviour));
  writeFitted(byId("word"), word);
  write(byId("reason"), reason);
  writeFitted(byId("hint"), (moving && status.hint) || "");
  drawGauge(moving ? status.economy : null);
}

function amount(value, decimals, unit) {
  return known(value) ? [value.toFixed(decimals), element("small", "", unit)] : ["–"];
}

function span(seconds) {
  if (!known(seconds)) return amount(null);
  if (seconds < 60) return amount(Math.floor(seconds), 0, "s");
  const minutes = Math.floor(seconds / 60);
  return [...(minutes < 60 ? [] : amount(Math.floor(minutes / 60), 0, "h")), ...amount(minutes % 60, 0, "min")];
}

function drawShares(labels, percents) {
  const shown = labels.filter(({ name }) => Number.isFinite(percents?.[name])).sort((a, b) => a.tone - b.tone);
  let start = 0;
  const arcs = shown.map(({ name, tone }) => {
    const arc = document.querySelector("#ring .track").cloneNode();
    arc.setAttribute("class", `tone-${tone}`);
    arc.setAttribute("pathLength", 100);
    arc.setAttribute("stroke-dasharray", `0 ${start} ${Math.max(0, percents[name] - RING_GAP)} 100`);
    start += percents[name];
    return arc;
  });
  const items = shown.map(({ name, tone }) =>
    element("li", `tone-${tone}`, element("span", "mark"), element("span", "name fitted"), element("b", "", `${percents[name]}%`)),
  );
  document.querySelector("#ring g").replaceChildren(...arcs);
  byId("shares").classList.toggle("many", shown.length > MOST_SHARES_IN_A_ROW);
  byId("shares").replaceChildren(...items);
  items.forEach((item, i) => writeFitted(item.querySelector(".name"), shown[i].name));
}

// The causes that cost most points, and how many harsh events there were.
function causesText(trip) {
  const losses = Object.entries(trip.score_by_cause ?? {}).filter(([cause, points]) => points && cause !== "other");
  const gravest = losses.sort((a, b) => b[1] - a[1]).slice(0, MOST_CAUSES);
  const events = Object.values(trip.harsh_events ?? {}).reduce((sum, count) => sum + count, 0);
  const lost = gravest.map(([cause, points]) => `${cause.replace("_", " ")} ${points}`).join(", ");
  return [lost && `Points lost: ${lost}`, events && `Harsh events: ${events}`].filter(Boolean).join("\n");
}

function drawTrip(trip, heading, hint) {
  const drawn = JSON.stringify([trip, heading, hint, innerWidth, innerHeight]);
  if (byId("parked").drawn === drawn) return;
  byId("parked").drawn = drawn;
  const electric = "energy_kwh" in trip;
  const [used, unit] = electric ? [trip.energy_kwh, "kWh"] : [trip.fuel_l, "L"];
  const average = known(used) && trip.distance_km >= 0.5 ? (100 * used) / trip.distance_km : null;
  write(byId("heading"), heading);
  byId("verdict").className = toneClass(trip.labels, trip.behaviour);
  byId("score").hidden = !known(trip.behaviour_score);
  write(document.querySelector("#score b"), trip.behaviour_score?.toFixed(0) ?? "");
  write(byId("score").firstElementChild, trip.behaviour_uncertain ? "Rough score" : "Score");
  writeFitted(byId("trip-word"), trip.behaviour ?? "Not scored");
  writeFitted(byId("causes"), causesText(trip));
  drawShares(trip.labels, trip.behaviour_percent);
  byId("advice").classList.toggle("urgent", Boolean(hint));
  writeFitted(byId("advice"), hint ?? trip.advice?.[0]?.text.replaceAll(" %", "\u00a0%") ?? "");
  write(byId("used-name"), electric ? "Energy" : "Fuel");
  byId("distance").replaceChildren(...amount(trip.distance_km, 1, "km"));
  byId("duration").replaceChildren(...span(trip.duration_s));
  byId("used").replaceChildren(...amount(used, used < 10 ? 2 : 1, unit));
  byId("average").replaceChildren(...amount(average, 1, `${unit}/100 km`));
  byId("idle").replaceChildren(...span(trip.idle_s));
}

// The trip to show and its heading, if any. A finished trip stays until the next one has gone somewhere.
function tripToShow({ state, trip_so_far: soFar, last_trip: last, labels }) {
  if (state === "moving") return null;
  if (state === "parked" && (soFar.distance_km || (soFar.distance_km === 0 && !last))) return [{ ...soFar, labels }, "Trip so far"];
  return last ? [last, "Trip finished"] : null;
}

function draw(status) {
  const trip = tripToShow(status);
  document.body.dataset.state = status.state;
  document.body.dataset.screen = trip ? "trip" : "driving";
  drawDriving(status);
  if (trip) drawTrip(...trip, status.state === "parked" ? status.hint : null);
}

const withoutData = (status) => ({ state: "no_data", labels: [], last_trip: status?.last_trip });

// Each answer holds only for as long as it says, so the page falls to "no data" on its own clock,
// whether the bus, the server or the network has stopped.
let expiry;
async function poll() {
  const asked = performance.now();
  const request = new AbortController();
  setTimeout(() => request.abort(), GIVE_UP_MS);
  const status = await fetch("status", { signal: request.signal })
    .then((answer) => answer.json())
    .catch(() => null); // the running timer decides, and the next poll tries again
  setTimeout(poll, POLL_MS);
  if (!status) return;
  const freshMs = asked + Math.min(1000 * status.fresh_for_s, SERVER_SILENCE_MS) - performance.now();
  clearTimeout(expiry);
  expiry = setTimeout(draw, freshMs, withoutData(status));
  draw(freshMs > 0 ? status : withoutData(status));
}

document.documentElement.dataset.theme = new URLSearchParams(location.search).get("theme") ?? "";
draw(withoutData());
poll();
