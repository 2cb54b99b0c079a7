// What all the plots share.
const INK = "#121b26";
const MUTED = "#5b6878";
const FAINT = "#aab5c2";
const GRID = "#edf0f4";
const LONGEST_NAME = 24;
const AXIS = { gridcolor: GRID, zeroline: false, tickfont: { size: 11 } };

// Plotly reads a little HTML in its labels, and names must stay text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const titled = (signal) => (signal.unit ? `${signal.name}, ${signal.unit}` : signal.name);
const shortened = (name) => plain([...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name);

function plot(place, traces, layout) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: MUTED };
  const hoverlabel = { bgcolor: "#fff", bordercolor: FAINT, font: { ...font, color: INK } };
  place.style.height = `${layout.height}px`;
  return Plotly.react(
    place,
    traces,
    { font, hoverlabel, showlegend: false, ...layout },
    { displayModeBar: false, responsive: true, showTips: false, doubleClick: "autosize" },
  );
}
