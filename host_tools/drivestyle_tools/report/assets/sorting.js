// Sorts each table of the class "sortable" by the heading that is selected. What is unknown goes last either way.
const byText = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(heading, order) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("number");
  const sign = order === "ascending" ? 1 : -1;
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const key = numeric ? Number(cell.dataset.value) : cell.textContent.trim();
    return { row, key, unknown: Number.isNaN(key) || key === "–" };
  });
  keyed.sort((a, b) => a.unknown - b.unknown || sign * (numeric ? a.key - b.key : byText(a.key, b.key)) || 0);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sorted = document.createDocumentFragment();
  for (const { row } of keyed) sorted.append(row);
  table.tBodies[0].append(sorted);
  table.dispatchEvent(new Event("sorted"));
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.addEventListener("click", () => sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending"));
}
