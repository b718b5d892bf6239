// Lets a reader sort and filter a table. Without scripts it stays a plain table.
for (const holder of document.querySelectorAll(".fairgame .sortable")) {
  const body = holder.querySelector("tbody");
  const rows = [...body.rows];
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter" });
  filter.setAttribute("aria-label", "Filter the rows");
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
  holder.before(filter);

  const headings = [...holder.querySelectorAll("thead th")];
  headings.forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: heading.textContent });
    heading.replaceChildren(button);
    const text = (row) => row.cells[column].querySelector("span")?.textContent ?? "";
    const number = (row) => parseFloat(text(row).replaceAll(",", ""));
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const byText = (a, b) => sign * text(a).localeCompare(text(b), undefined, { numeric: true });
      const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
      body.append(...rows.slice().sort(heading.classList.contains("r") ? byNumber : byText));
    });
  });
}
