// Shows the table of trips or one trip, and draws each plot when it is first shown.
const PLOTS = { timelines, clusters, forecasts };
const articles = [...document.querySelectorAll("article")];

function unpacked(script) {
  const text = atob(script.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const plotlyLoaded = unpacked(document.getElementById("plotly"))
  .text()
  .then((text) => document.head.append(Object.assign(document.createElement("script"), { text })));

async function readTrip(article) {
  const trip = JSON.parse(article.querySelector("script[type='application/json']").textContent);
  const steps = new Float32Array(await unpacked(article.querySelector("script[type='application/gzip']")).arrayBuffer());
  const values = Float64Array.from(steps, (step) => step / trip.steps_per_unit);
  const rows = values.length / trip.columns.length;
  return [trip, Object.fromEntries(trip.columns.map((name, i) => [name, values.subarray(i * rows, (i + 1) * rows)]))];
}

// `part` is an article or its folded section, and its `data-plots` tells how far it is drawn.
async function draw(part) {
  if (part.dataset.plots) return;
  part.dataset.plots = "drawing";
  const [trip, columns] = await readTrip(part.closest("article"));
  await plotlyLoaded;
  for (const place of part.querySelectorAll("[data-plot]")) {
    if (place.closest("details, article") !== part) continue;
    await PLOTS[place.dataset.plot](place, trip, columns);
    await new Promise((resolve) => setTimeout(resolve)); // lets the page paint and scroll meanwhile
  }
  part.dataset.plots = "drawn";
}

// The table keeps its order while a trip is open, and is scrolled back to where it was left.
let [openTrip, tableScroll] = [undefined, 0];

function navigate() {
  const trip = articles.find((article) => `#${article.id}` === location.hash);
  const link = document.querySelector(`#trips a[href="#${(trip ?? openTrip)?.id}"]`);
  if (trip && !openTrip) tableScroll = scrollY;
  openTrip = trip;
  document.getElementById("overview").hidden = Boolean(trip);
  for (const article of articles) article.hidden = article !== trip;
  document.querySelector("#trips [aria-current]")?.removeAttribute("aria-current");
  link?.closest("tr").setAttribute("aria-current", true);
  scrollTo(0, trip ? 0 : tableScroll);
  (trip?.querySelector("h1") ?? link)?.focus({ preventScroll: true });
  if (trip) draw(trip);
}

for (const folded of document.querySelectorAll("details")) folded.addEventListener("toggle", () => draw(folded));
if (articles.length === 1) {
  draw(articles[0]);
} else {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", navigate);
  navigate();
}
