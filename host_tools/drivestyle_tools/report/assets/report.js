// Shows one trip at a time, draws its plots when it is first shown, and sorts the table of trips.
const PLOTS = { timelines, clusters, forecasts, switches };
const articles = [...document.querySelectorAll("article")];
const tripRows = [...document.querySelectorAll("#trips tbody tr")];

function unpacked(script) {
  const text = atob(script.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const plotlyLoaded = unpacked(document.getElementById("plotly"))
  .text()
  .then((text) => document.head.append(Object.assign(document.createElement("script"), { text })));

async function draw(article) {
  article.dataset.plots = "drawing";
  const trip = JSON.parse(article.querySelector("script[type='application/json']").textContent);
  const steps = new Float32Array(await unpacked(article.querySelector("script[type='application/gzip']")).arrayBuffer());
  const values = Float64Array.from(steps, (step) => step / trip.steps_per_unit);
  const rows = values.length / trip.columns.length;
  const columns = Object.fromEntries(trip.columns.map((name, i) => [name, values.subarray(i * rows, (i + 1) * rows)]));
  await plotlyLoaded;
  for (const place of article.querySelectorAll("[data-plot]")) {
    await PLOTS[place.dataset.plot](place, trip, columns);
    await new Promise((resolve) => setTimeout(resolve)); // lets the page paint and scroll meanwhile
  }
  article.dataset.plots = "drawn";
}

function showTrip() {
  const chosen = articles.find((article) => `#${article.id}` === location.hash) ?? articles[0];
  articles.forEach((article, i) => {
    article.hidden = article !== chosen;
    tripRows[i]?.setAttribute("aria-current", !article.hidden);
  });
  if (location.hash) chosen?.scrollIntoView();
  if (chosen && !chosen.dataset.plots) draw(chosen);
}

// What is unknown goes last in either direction.
function sortTrips(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const sorted = tripRows.toSorted((...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex]);
    const order = a.dataset.value ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    return (a.textContent === "–") - (b.textContent === "–") || sign * order || 0;
  });
  heading.closest("table").tBodies[0].append(...sorted);
}

for (const heading of document.querySelectorAll("#trips th")) heading.addEventListener("click", () => sortTrips(heading));
addEventListener("hashchange", showTrip);
showTrip();
