// What all the plots share.
const INK = "#121b26"; // of hover labels; report.css gives the rest the theme's colours
const FAINT = "#8f9cad";
const CLEAR = "rgba(0, 0, 0, 0)";
const LONGEST_NAME = 24;
const AXIS = { zeroline: false, tickfont: { size: 11 } };

// Plotly reads a little HTML in its labels, and names must stay text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const titled = (signal) => (signal.unit ? `${signal.name}, ${signal.unit}` : signal.name);
const shortened = (name) => plain([...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name);

function setViewBox(place) {
  const svgs = place.querySelectorAll(".main-svg");
  const [width, height] = ["width", "height"].map((side) => svgs[0].getAttribute(side));
  for (const svg of svgs) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  place.style.setProperty("--aspect", width / height);
}

async function plot(place, traces, layout) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  const hoverlabel = { bgcolor: "#fff", bordercolor: FAINT, font: { ...font, color: INK } };
  const isNew = !place.layout;
  place.style.height = `${layout.height}px`;
  await Plotly.react(
    place,
    traces,
    { font, hoverlabel, showlegend: false, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR, ...layout },
    { displayModeBar: false, responsive: true, showTips: false, doubleClick: "autosize" },
  );
  if (!isNew) return;
  setViewBox(place);
  place.on("plotly_afterplot", () => setViewBox(place));
  // Plotly would take a swipe for a drag, and stop the page from scrolling.
  place.addEventListener("touchstart", (touch) => touch.stopPropagation(), { capture: true, passive: true });
}
