// Cards as elements. A rank of 0 is a card that cannot be seen, and null an empty place.
"use strict";

{
  const { make } = arena;
  const faces = JSON.parse(arena.byId("table").dataset.faces); // rank: [label, power]
  const HIGHEST_NUMBER = 10;
  const corner = (rank) => make("b", {}, faces[rank][1] === "joker" ? "★" : faces[rank][0]);

  arena.icon = (name) => {
    const [svg, use] = ["svg", "use"].map((tag) =>
      document.createElementNS("http://www.w3.org/2000/svg", tag),
    );
    use.setAttribute("href", `#i-${name}`);
    svg.setAttribute("class", "icon");
    svg.setAttribute("aria-hidden", "true");
    svg.append(use);
    return svg;
  };

  arena.faceDown = (rank) => {
    if (rank === null) return make("span", { class: "card gap" });
    return make(
      "span",
      { class: "card back", "data-rank": rank || null },
      rank ? corner(rank) : null,
    );
  };

  arena.faceUp = (rank) => {
    if (!rank) return arena.faceDown(rank);
    const [label, power] = faces[rank];
    const centre =
      power || rank > HIGHEST_NUMBER ? arena.icon(power || label) : make("em", {}, label);
    const attributes = { class: "card", "data-rank": rank, "data-power": power || null };
    return make("span", attributes, corner(rank), centre);
  };

  arena.cardsText = (ranks) => {
    const cards = ranks.filter((rank) => rank !== null);
    if (cards.includes(0)) return arena.count(cards.length, "hidden card");
    return cards.map((rank) => faces[rank][0]).join(" ") || "none";
  };
}
