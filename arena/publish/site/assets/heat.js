// Reads out the heat map's cells, and makes them one tab stop that the arrow keys move.
"use strict";

{
  const table = arena.byId("heat");
  const readout = arena.byId("readout");
  const cells = [...table.querySelectorAll("td a")];
  const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  let tabStop = cells[0];

  const describe = (link) => {
    const cell = link.parentElement;
    const headers = [cell.parentElement.cells[0], table.rows[0].cells[cell.cellIndex]];
    for (const header of table.querySelectorAll(".pointed")) header.classList.remove("pointed");
    for (const header of headers) header.classList.add("pointed");
    const [bot, opponent] = headers.map((header) => header.title);
    const [score, low, high, games] = link.dataset.detail.split(" ");
    const bold = (child) => arena.make("b", {}, child);
    readout.replaceChildren(
      bold(arena.name(bot)),
      " scores ",
      bold(score),
      " against ",
      bold(arena.name(opponent)),
      ` (${low} to ${high}; games: ${games})`,
    );
    link.setAttribute("aria-label", readout.textContent);
  };

  const neighbour = (link, [down, right]) => {
    let row = link.closest("tr").rowIndex;
    let column = link.parentElement.cellIndex;
    for (;;) {
      const cell = table.rows[(row += down)]?.cells[(column += right)];
      if (cell?.tagName !== "TD") return link;
      if (cell.firstElementChild) return cell.firstElementChild;
    }
  };

  const onCell = (type, handle) =>
    table.addEventListener(type, (event) => event.target.matches("td a") && handle(event));

  onCell("pointerover", ({ target }) => describe(target));
  onCell("focusin", ({ target }) => {
    tabStop.tabIndex = -1;
    tabStop = target;
    tabStop.tabIndex = 0;
    describe(target);
  });
  onCell("keydown", (event) => {
    if (!STEPS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour(event.target, STEPS[event.key]).focus();
  });

  const area = table.parentElement;
  const sayWhatIsHidden = () => {
    const box = (element) => element.getBoundingClientRect();
    const [corner, ...columns] = [...table.rows[0].cells].map(box);
    const [right, bottom] = [box(area).left + area.clientWidth, box(area).top + area.clientHeight];
    const hints = [
      ["←", "column", columns.filter((column) => column.left < corner.right - 2)],
      ["↓", "row", [...table.rows].filter((row) => box(row).bottom > bottom + 2)],
      ["→", "column", columns.filter((column) => column.right > right + 2)],
    ].map(([arrow, noun, { length }]) => (length ? `${arena.count(length, noun)} ${arrow}` : ""));
    const line = arena.byId("beyond");
    line.hidden = area.scrollWidth <= area.clientWidth && area.scrollHeight <= area.clientHeight;
    line.textContent = hints.some(Boolean) ? `Scroll for ${hints.filter(Boolean).join(", ")}` : " ";
  };
  area.addEventListener("scroll", sayWhatIsHidden);
  new ResizeObserver(sayWhatIsHidden).observe(table);
  addEventListener("resize", sayWhatIsHidden);

  for (const link of cells.slice(1)) link.tabIndex = -1;
  for (const link of table.querySelectorAll("th a")) link.tabIndex = -1; // the leaderboard has these
  readout.hidden = !cells.length;
}
