// Shows the first drivers in the table's present order, or those whose name holds what is typed.
const MORE_ROWS = 200;
const table = document.querySelector("#drivers table");
const search = document.querySelector("#drivers input");
const more = document.querySelector("#drivers .more button");
let shownRows = Number(table.dataset.rowsAtFirst);

function showDrivers() {
  const wanted = search?.value.trim().normalize().toLowerCase() ?? "";
  let matches = 0;
  for (const row of [...table.tBodies[0].rows]) {
    const fits = row.querySelector("bdi").textContent.toLowerCase().includes(wanted);
    matches += fits;
    row.hidden = !fits || matches > shownRows;
  }
  more.hidden = matches <= shownRows;
  more.textContent = `Show ${Math.min(matches - shownRows, MORE_ROWS)} more of ${matches.toLocaleString("en")}`;
}

more.addEventListener("click", () => {
  shownRows += MORE_ROWS;
  showDrivers();
});
search?.addEventListener("input", showDrivers);
table.addEventListener("sorted", showDrivers);
showDrivers();
