// Seats the players in a plan that gives large cards, whenever the table's size changes.
"use strict";

{
  const table = arena.byId("table");
  // By the number of seats, rows of a grid: `a` at the bottom and the others clockwise, around
  // the middle, `m`. A capital is a wide seat, which has its hand beside its castle. The plans that
  // look most like a real table come first.
  const PLANS = {
    2: ["B m A", "b m a", "Bm Am", "bm am"],
    3: ["BC mm AA", "bc mm AA", "bc mm aa", "bmmc bAAc", "bmc bac"],
    4: ["bCCd bmmd bAAd", "BC mm AD", "bc mm ad", "bmc amd"],
    5: ["CCDD bmme bAAe", "cd be mm AA", "cd be mm aa", "bbccdd mmmmmm aaaeee", "cmd bae"],
    6: ["cDDe cmme bmmf bAAf", "CD BE mm AF", "cd be mm af", "bcd mmm afe", "cdde bmmf baaf"],
  };
  const [SMALLEST, LARGEST] = [18, 160]; // a card's width in pixels
  const TOLERANCE = 0.1; // how much smaller the cards may be for the sake of an earlier plan

  const usePlan = (plan, card) => {
    const rows = plan.toLowerCase().split(" ");
    table.style.gridTemplateAreas = rows.map((row) => `"${[...row].join(" ")}"`).join(" ");
    table.style.setProperty("--card", `${card}px`);
    for (const seat of table.querySelectorAll(".seat")) {
      const { area } = seat.dataset;
      seat.classList.toggle("wide", !plan.includes(area));
      // The castle lies between a player and the middle of the table.
      seat.classList.toggle("near", rows.at(-1).includes(area) && !rows[0].includes(area));
    }
  };

  /** What a plan needs depends on the card's width, but not on the frame: see seating.css. */
  const largestCard = (plan, room) => {
    const [small, large] = [SMALLEST, LARGEST].map((card) => {
      usePlan(plan, card);
      return table.getBoundingClientRect();
    });
    const share = (side) => (room[side] - small[side]) / (large[side] - small[side]);
    return SMALLEST + (LARGEST - SMALLEST) * Math.min(share("width"), share("height"), 1);
  };

  const arrange = () => {
    const plans = PLANS[table.querySelectorAll(".seat").length];
    const room = table.getBoundingClientRect();
    if (!plans || !room.width) return;
    table.classList.add("measured");
    const cards = plans.map((plan) => Math.floor(largestCard(plan, room)));
    table.classList.remove("measured");
    const largest = Math.max(...cards);
    const chosen = cards.findIndex((card) => largest - card <= Math.abs(largest) * TOLERANCE);
    usePlan(plans[chosen], Math.max(cards[chosen], SMALLEST));
  };

  /** Empty places for `arena.drawTable` to fill. `nearest` sits at the bottom. */
  arena.seatPlayers = (seats, nearest) => {
    const places = Array.from({ length: seats }, (_, seat) => {
      const area = "abcdef"[(seat - nearest + seats) % seats];
      const style = `grid-area:${area}`;
      return arena.make("div", { class: "seat", "data-seat": seat, "data-area": area, style });
    });
    table.replaceChildren(...places, arena.make("div", { class: "middle" }));
    arrange();
  };

  new ResizeObserver(arrange).observe(table.parentElement);
}
