// The plots by which the style estimator is judged: clusters and forecasts.
const MOST_DOTS = 1500; // a longer trip is sampled evenly

function panel(place) {
  return place.appendChild(document.createElement("div"));
}

function scatter(place, trip, columns, across, up, shapes = []) {
  const stride = Math.ceil(columns.style.length / MOST_DOTS);
  const rows = [...columns.style.keys()].filter((row) => row % stride === 0);
  const traces = trip.styles.map((style, i) => {
    const own = rows.filter((row) => columns.style[row] === i);
    return {
      x: own.map(across.at),
      y: own.map(up.at),
      text: plain(style.name),
      mode: "markers",
      marker: { color: style.colour, size: rows.length > 500 ? 4 : 6, opacity: 0.7 },
      hoverinfo: "x+y+text",
    };
  });
  const axis = ({ title }) => ({ ...AXIS, title: { text: title, font: { size: 12 }, standoff: 6 } });
  return plot(place, traces, { height: 290, margin: { l: 48, r: 4, t: 4, b: 42 }, xaxis: axis(across), yaxis: axis(up), shapes });
}

function clusters(place, trip, columns) {
  const axis = (column) => ({ title: titled(trip.signals.find((signal) => signal.column === column)), at: (row) => columns[column][row] });
  const panels = trip.clusters.map((pair) => [panel(place), ...pair.map(axis)]);
  return Promise.all(panels.map(([panel, across, up]) => scatter(panel, trip, columns, across, up)));
}

function forecasts(place, trip, columns) {
  const panels = trip.signals.filter((signal) => signal.forecast && signal.column !== "gear").map((signal) => [panel(place), signal]);
  return Promise.all(
    panels.map(([panel, signal]) => {
      const values = columns[signal.column].filter(Number.isFinite).sort();
      const [low, high] = [values[0], values.at(-1)];
      const diagonal = { type: "line", layer: "below", x0: low, y0: low, x1: high, y1: high, line: { color: FAINT, width: 1 } };
      const measured = { title: `Measured ${signal.name.toLowerCase()}, ${signal.unit}`, at: (row) => columns[signal.column][row + 1] };
      const forecast = { title: "Forecast", at: (row) => columns[`next_${signal.column}`][row] };
      return scatter(panel, trip, columns, measured, forecast, [diagonal]);
    }),
  );
}
