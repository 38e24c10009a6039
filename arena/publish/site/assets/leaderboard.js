// Sorts and searches the leaderboard, and lights up the bots that are level with the one pointed
// at. The address keeps the order and the search, for Back: index.html#sort=wins&find=TEXT
"use strict";

{
  const table = arena.byId("leaderboard");
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows]; // by rank, which therefore breaks ties
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;

  const sortable = headers.filter((cell) => cell.dataset.first);
  const keyOf = (header) => header.textContent.toLowerCase().replace(" ", "-");
  const find = arena.byId("find");
  const entries = [...rows, ...document.querySelectorAll(".absent li")];

  const remember = () => {
    const header = table.querySelector("[aria-sort]");
    const order = header.getAttribute("aria-sort");
    const state = new URLSearchParams();
    if (header !== sortable[0]) state.set("sort", keyOf(header));
    if (order !== header.dataset.first) state.set("order", order);
    if (find.value) state.set("find", find.value);
    history.replaceState(null, "", `${state}` ? `#${state}` : location.pathname + location.search);
  };

  const sortBy = (header, order) => {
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

  for (const header of sortable) {
    const button = arena.make("button", { type: "button" }, header.textContent);
    button.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const opposite = { ascending: "descending", descending: "ascending" }[before];
      sortBy(header, opposite ?? header.dataset.first);
      remember();
    });
    header.replaceChildren(button);
  }

  /** Without accents, capitals or apostrophes, which a phone types curly. */
  const plain = (text) => text.normalize("NFKD").replace(/[\p{M}'`‘’ʼ]/gu, "").toLowerCase();
  const texts = entries.map((entry) =>
    [...entry.querySelectorAll("bdi:not(.level *)")].map((name) => plain(name.textContent)).join(" "),
  );

  const search = () => {
    const words = plain(find.value).split(/[\s_-]+/);
    entries.forEach((entry, at) => (entry.hidden = !words.every((w) => texts[at].includes(w))));
    const found = entries.filter((entry) => !entry.hidden);
    const absent = found.filter((entry) => entry.matches("li")).length;
    const searching = words.some(Boolean);
    table.classList.toggle("searched", searching);
    arena.byId("found").textContent = !searching
      ? ""
      : found.length
        ? `${found.length} of ${entries.length}${absent ? `; ${absent} did not play` : ""}`
        : "No bot matches";
    return found;
  };

  const followAddress = () => {
    const state = new URLSearchParams(location.hash.slice(1));
    const header = sortable.find((cell) => keyOf(cell) === state.get("sort")) ?? sortable[0];
    const order = ["ascending", "descending"].find((known) => known === state.get("order"));
    sortBy(header, order ?? header.dataset.first);
    find.value = state.get("find") ?? "";
    search();
  };

  find.addEventListener("input", () => {
    search();
    remember();
  });
  find.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const found = search();
    if (found.length === 1) found[0].querySelector(".name").click();
  });
  find.form.hidden = false;
  onhashchange = followAddress; // only one, though a server runs this again with each new board
  followAddress();

  const showPeers = (pointed) => {
    const spans = [...(pointed?.dataset.level ?? "").matchAll(/(\d+)(?:–(\d+))?/g)];
    const isLevel = (rank) => spans.some(([, low, high]) => rank >= low && rank <= (high ?? low));
    for (const row of rows) row.classList.toggle("peer", isLevel(Number(row.dataset.rank)));
  };
  for (const type of ["pointerover", "focusin"]) {
    table.addEventListener(type, (event) => showPeers(event.target.closest("tr")));
  }
  for (const type of ["pointerleave", "focusout"]) table.addEventListener(type, () => showPeers());
}
