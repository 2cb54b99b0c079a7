// Polls /status and draws it. Names from the model only ever become text nodes.
const POLL_MS = 250;
const GIVE_UP_MS = 1000;
const SMALLEST_FIT = 0.45;
const RING_GAP = 0.8; // between shares, in hundredths of the ring
const NO_DATA = { state: "no_data", labels: [] };

const byId = (id) => document.getElementById(id);
const known = (value) => value !== null && value !== undefined;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// A long label is set smaller, not wrapped.
function writeFitted(id, text) {
  const line = byId(id);
  if (line.textContent === text && line.fittedTo === line.clientWidth) return;
  line.textContent = text;
  line.fittedTo = line.clientWidth;
  line.style.setProperty("--fit", 1);
  const fit = line.clientWidth / line.scrollWidth;
  if (fit < 1) line.style.setProperty("--fit", Math.max(SMALLEST_FIT, fit * 0.97));
}

function toneClass(status, name) {
  const label = status.labels.find((label) => label.name === name);
  return label ? `tone-${label.tone}` : "toneless";
}

function reason(status) {
  if (status.state === "no_data") return "Waiting for the vehicle";
  if (status.state === "unknown") return "No speed signal";
  if (known(status.behaviour)) return "";
  return status.cruise_active ? "Cruise control is on" : "Too little to go on";
}

function drawDriving(status) {
  const moving = status.state === "moving";
  const behaviour = moving ? status.behaviour : null;
  byId("driving").className = toneClass(status, behaviour);
  writeFitted("word", behaviour ?? (status.state === "no_data" ? "No data" : "Unknown"));
  write("reason", reason(status));
  write("hint", (moving && status.hint) || "");
  const gauge = byId("gauge");
  if (moving && known(status.economy)) {
    gauge.setAttribute("aria-valuenow", status.economy);
    gauge.style.setProperty("--economy", status.economy);
  } else {
    gauge.removeAttribute("aria-valuenow");
  }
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

function drawShares(status, shares) {
  const arcs = [];
  const items = [];
  let start = 0;
  for (const { name, tone } of status.labels.toSorted((a, b) => a.tone - b.tone)) {
    if (!known(shares?.[name])) continue;
    const percent = 100 * shares[name];
    const arc = document.querySelector("#ring .track").cloneNode();
    arc.setAttribute("class", `tone-${tone}`);
    arc.setAttribute("pathLength", 100);
    arc.setAttribute("stroke-dasharray", `0 ${start} ${Math.max(0, percent - RING_GAP)} 100`);
    arcs.push(arc);
    start += percent;
    const parts = [element("span", "mark"), element("span", "name", name), element("b", "", `${Math.round(percent)}%`)];
    items.push(element("li", `tone-${tone}`, ...parts));
  }
  document.querySelector("#ring g").replaceChildren(...arcs);
  byId("shares").replaceChildren(...items);
}

function drawParked(status) {
  const trip = status.trip_so_far;
  const electric = "energy_kwh" in trip;
  const [used, unit] = electric ? [trip.energy_kwh, "kWh"] : [trip.fuel_l, "L"];
  const average = known(used) && trip.distance_km >= 0.5 ? (100 * used) / trip.distance_km : null;
  byId("verdict").className = toneClass(status, trip.behaviour);
  writeFitted("trip-word", trip.behaviour ?? "Not scored");
  drawShares(status, trip.behaviour_share);
  write("used-name", electric ? "Energy" : "Fuel");
  byId("distance").replaceChildren(...amount(trip.distance_km, 1, "km"));
  byId("duration").replaceChildren(...span(trip.duration_s));
  byId("used").replaceChildren(...amount(used, used < 10 ? 2 : 1, unit));
  byId("average").replaceChildren(...amount(average, 1, `${unit}/100 km`));
  byId("idle").replaceChildren(...span(trip.idle_s));
}

function draw(status) {
  document.body.dataset.state = status.state;
  (status.state === "parked" ? drawParked : drawDriving)(status);
}

// Each answer holds only for as long as it says, so the page falls to "no data" on its own clock,
// whether the bus, the server or the network has stopped.
let expiry;
async function poll() {
  const asked = performance.now();
  try {
    const answer = await fetch("status", { signal: AbortSignal.timeout(GIVE_UP_MS) });
    const status = await answer.json();
    const freshMs = asked + 1000 * status.fresh_for_s - performance.now();
    clearTimeout(expiry);
    expiry = setTimeout(draw, freshMs, NO_DATA);
    draw(freshMs > 0 ? status : NO_DATA);
  } catch {
    // The running timer decides; the next poll tries again.
  }
  setTimeout(poll, POLL_MS);
}

document.documentElement.dataset.theme = new URLSearchParams(location.search).get("theme") ?? "";
draw(NO_DATA);
poll();
