// Sorts the leaderboard, and lights up the bots that are level with the one pointed at.
"use strict";

{
  const table = arena.byId("leaderboard");
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows]; // by rank, which therefore breaks ties
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;

  const sortBy = (header) => {
    const before = header.getAttribute("aria-sort");
    const order =
      { ascending: "descending", descending: "ascending" }[before] ?? header.dataset.first;
    const sign = order === "ascending" ? 1 : -1;
    const numeric = header.matches(".n, .rank");
    const compare = (one, other) => {
      const [a, b] = [one, other].map((row) => row.cells[header.cellIndex].dataset.value);
      if (a === "" || b === "") return (a === "") - (b === ""); // blanks last, either way
      return sign * (numeric ? a - b : byText(a, b));
    };
    const sorted = [...rows].sort(compare);
    table.tBodies[0].append(...sorted);
    table.classList.toggle(
      "reordered",
      sorted.some((row, index) => row !== rows[index]),
    );
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order);
  };

  for (const header of headers.filter((cell) => cell.dataset.first)) {
    const button = arena.make("button", { type: "button" }, header.textContent);
    button.addEventListener("click", () => sortBy(header));
    header.replaceChildren(button);
  }

  const showPeers = (pointed) => {
    const level = pointed?.dataset.level?.match(/\d+/g) ?? [];
    for (const row of rows) row.classList.toggle("peer", level.includes(row.dataset.rank));
  };
  for (const type of ["pointerover", "focusin"]) {
    table.addEventListener(type, (event) => showPeers(event.target.closest("tr")));
  }
  for (const type of ["pointerleave", "focusout"]) table.addEventListener(type, () => showPeers());
}
