// Sorts a report's long tables by a column.
for (const table of document.querySelectorAll("table.sortable")) {
  const [headings, body] = [[...table.tHead.rows[0].cells], table.tBodies[0]];
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { textContent: heading.textContent });
    heading.replaceChildren(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const each of headings) each.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...body.rows].map((row) => [row.cells[column].textContent, row]);
      const isNumeric = rows.every(([text]) => !Number.isNaN(Number(text)));
      rows.sort(([a], [b]) => sign * (isNumeric ? a - b : compare(a, b)));
      body.append(...rows.map(([, row]) => row));
    });
  });
}
