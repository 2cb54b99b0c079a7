// The signals against time, in lanes that zoom together. The view is cut into buckets afresh at each
// zoom, so ten hours draw as fast as ten minutes, and close up every second is there.
const PIXELS_PER_BUCKET = 2.5;
const FORECAST_WITHIN_S = 300;
const LANE_GAP = 30;
const NARROW_PX = 560; // below this, the legend alone names the styles
const LONGEST_HEADWAY_S = 4;
const TICK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const STEPPED = { mode: "lines", hoverinfo: "skip", line: { width: 0, shape: "hvh" } };
const LANE_AXES = { gear: { tickformat: "d" }, headway_s: { range: [0, LONGEST_HEADWAY_S], dtick: 1 } };

function clock(seconds) {
  const whole = Math.round(seconds);
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}`;
  return `${minutes}:${two(whole % 60)}`;
}

// Each bucket is the list of its row numbers.
function bucketsOf(times, from, to, most) {
  const width = Math.max(1, Math.ceil((to - from) / most));
  const first = Math.floor(from) - width;
  const buckets = Array.from({ length: Math.ceil((to - first) / width) + 2 }, () => []);
  times.forEach((time, row) => buckets[Math.floor((time - first) / width)]?.push(row));
  return { buckets, x: buckets.map((_, i) => first + i * width + (width - 1) / 2) };
}

function means(buckets, valueAt) {
  return buckets.map((rows) => {
    const values = rows.map(valueAt).filter(Number.isFinite);
    return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
  });
}

// Areas stacked from zero, one for each colour, which together reach `heights`.
function stacked(x, heights, parts) {
  let top = x.map(() => 0);
  return parts.map(({ colour, shares }, i) => {
    top = top.map((below, at) => below + (heights[at] ?? 0) * (shares[at] ?? 0));
    return { ...STEPPED, x, y: top, fill: i ? "tonexty" : "tozeroy", fillcolor: colour };
  });
}

function signalLane(signal, { x, buckets, styles, closeUp }, columns) {
  const y = means(buckets, (row) => columns[signal.column][row]);
  const hovertemplate = `%{text}<br><b>%{y:.1f}</b> ${signal.unit}<extra></extra>`;
  const line = { width: closeUp ? 1 : 0.4, shape: "hvh" };
  const traces = [...stacked(x, y, styles.parts), { x, y, mode: "lines", line, text: styles.text, hovertemplate }];
  if (closeUp && signal.forecast) {
    const forecast = means(buckets, (row) => columns[`next_${signal.column}`][row - 1]);
    traces.push({ x, y: forecast, mode: "lines", hoverinfo: "skip", line: { width: 1.3, dash: "dot" } });
  }
  const axis = { nticks: 5, ...LANE_AXES[signal.column] };
  return { title: titled(signal), height: signal.column === "speed_kph" ? 130 : 72, traces, axis };
}

function styleLane(trip, { x, styles, narrow }) {
  const traces = trip.styles.flatMap((style, i) => [
    { ...STEPPED, x, y: x.map(() => i - 0.4) },
    { ...STEPPED, x, y: styles.parts[i].shares.map((share) => i - 0.4 + 0.8 * share), fill: "tonexty", fillcolor: style.colour },
  ]);
  const axis = {
    range: [-0.5, trip.styles.length - 0.5],
    tickvals: trip.styles.map((_, i) => i),
    ticktext: trip.styles.map((style) => shortened(style.name)),
    showticklabels: !narrow,
  };
  return { title: "Style", height: 16 * trip.styles.length, traces, axis };
}

const toneColour = (tone) => getComputedStyle(document.querySelector(`.tone-${tone} .mark, .mark.tone-${tone}`)).backgroundColor;

function behaviourLane(trip, { x, buckets }, columns) {
  const parts = trip.labels.toReversed().map((label) => ({
    colour: toneColour(label.tone).replace(")", ", 0.72)"),
    shares: means(buckets, (row) => columns[label.column][row]),
  }));
  const axis = { range: [0, 1], tickvals: [0, 0.5, 1], tickformat: ".0%" };
  return { title: "Behaviour over the last minute", height: 72, traces: stacked(x, x.map(() => 1), parts), axis };
}

function eventLane(trip) {
  const trace = {
    x: trip.events.map((event) => event.time_s),
    y: trip.events.map(() => 0),
    text: trip.events.map((event) => `${clock(event.time_s)}, ${plain(event.label)}<br>${plain(event.text)}`),
    mode: "markers",
    marker: { symbol: "triangle-down", size: 10, color: trip.events.map((event) => toneColour(event.tone)) },
    hoverinfo: "text",
  };
  return { title: "Reasons", height: 14, traces: [trace], axis: { visible: false } };
}

function stylesOf(trip, x, buckets, column) {
  const parts = [...trip.styles, { colour: FAINT, name: "unknown" }].map(({ colour, name }, i) => ({
    colour,
    name,
    shares: means(buckets, (row) => Number((Number.isNaN(column[row]) ? trip.styles.length : column[row]) === i)),
  }));
  const commonest = (at) => parts.reduce((best, part) => (part.shares[at] > best.shares[at] ? part : best));
  return { parts, text: x.map((time, at) => `${clock(time)}, ${plain(commonest(at).name)}`) };
}

// A band across all lanes, over the stretch of a reason.
function marking(event) {
  const [x0, x1] = [event.time_s, event.time_s + event.duration_s];
  return { type: "rect", yref: "paper", x0, x1, y0: 0, y1: 1, fillcolor: "rgba(70, 135, 215, 0.2)", line: { color: "#4687d7", width: 1.5 } };
}

function drawTimelines(place, trip, columns, [from, to], marked) {
  const { x, buckets } = bucketsOf(columns.time_s, from, to, place.clientWidth / PIXELS_PER_BUCKET);
  const narrow = place.clientWidth < NARROW_PX;
  const view = { x, buckets, narrow, styles: stylesOf(trip, x, buckets, columns.style), closeUp: to - from <= FORECAST_WITHIN_S };
  const lanes = [
    ...(trip.events.length ? [eventLane(trip)] : []),
    ...trip.signals.map((signal) => signalLane(signal, view, columns)),
    ...(trip.styles.length ? [styleLane(trip, view)] : []),
    ...(trip.labels.length ? [behaviourLane(trip, view, columns)] : []),
  ];
  const height = lanes.reduce((sum, lane) => sum + lane.height + LANE_GAP, 0);
  const step = TICK_STEPS_S.find((step) => (to - from) / step < place.clientWidth / 80) ?? to - from;
  const tickvals = Array.from({ length: (to - from) / step + 2 }, (_, i) => (Math.ceil(Math.max(from, 0) / step) + i) * step);
  // Set by hand, since Plotly's own margins cost a second drawing.
  const margin = narrow ? 44 : Math.max(44, ...trip.styles.map((style) => 10 + 6 * Math.min(style.name.length, LONGEST_NAME)));
  const layout = {
    height: height + 32,
    margin: { l: margin, r: 4, t: 26, b: 6 },
    hovermode: "x",
    shapes: marked ? [marking(marked)] : [],
    annotations: [],
    xaxis: { ...AXIS, range: [from, to], anchor: "free", position: 1, side: "top", tickvals, ticktext: tickvals.map(clock) },
  };
  let top = height;
  const traces = lanes.flatMap((lane, i) => {
    top -= LANE_GAP;
    const domain = [(top - lane.height) / height, top / height];
    top -= lane.height;
    layout[`yaxis${i ? i + 1 : ""}`] = { ...AXIS, domain, fixedrange: true, ticksuffix: " ", ...lane.axis };
    const corner = { xref: "paper", yref: "paper", x: 0, y: domain[1], xanchor: "left", yanchor: "bottom" };
    layout.annotations.push({ ...corner, text: lane.title, showarrow: false });
    return lane.traces.map((trace) => ({ ...trace, yaxis: `y${i + 1}` }));
  });
  return plot(place, traces, layout);
}
