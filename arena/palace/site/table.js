// Draws one frame on the card table.
"use strict";

{
  const { make, faceUp, faceDown, cardsText } = arena;
  const table = arena.byId("table");
  const LOOSE_HAND = 8; // a larger hand is stacked by rank
  const PILE_SHOWN = 5;
  const TURNS = {
    arrange: "choosing",
    play: "to play",
    wait: "match or pass",
    again: "may play again",
    jump: "may jump in",
  };
  const picture = (kind, label, ...children) =>
    make("div", { class: kind, role: "img", "aria-label": label }, ...children);

  const stack = (rank, copies) =>
    make(
      "span",
      {},
      faceUp(rank),
      copies > 1 ? make("span", { class: "copies" }, `${copies}`) : null,
    );

  const hand = (ranks) => {
    const label = `Hand: ${cardsText(ranks)}`;
    const spread = (kind, stacks) => picture(`hand ${kind}`, label, ...stacks);
    const singles = ranks.slice(0, LOOSE_HAND).map((rank) => stack(rank, 1));
    if (ranks.includes(0)) return spread("unknown", singles);
    if (ranks.length <= LOOSE_HAND) return spread("loose", singles);
    const stacks = [...new Set(ranks)].map((rank) =>
      stack(rank, ranks.filter((held) => held === rank).length),
    );
    return spread(stacks.length > LOOSE_HAND ? "stacked many" : "stacked", stacks);
  };

  const castle = (up, down) =>
    picture(
      "castle",
      `Face up: ${cardsText(up)}. Face down: ${cardsText(down)}`,
      ...down.map((rank, place) =>
        make("span", {}, faceDown(rank), up[place] && faceUp(up[place])),
      ),
    );

  const tag = (frame, seat) => {
    const status = frame.status[seat] === "in" ? "" : frame.status[seat];
    if (!frame.places) return frame.seat === seat ? TURNS[frame.phase] : status;
    return arena.PLACES[frame.places[seat] - 1] + (status === "forfeited" ? ", forfeited" : "");
  };

  const counted = (title, number, kind = null) =>
    make("span", { class: kind }, `${title} `, make("b", {}, `${number}`));

  const drawSeat = (game, frame, element, seat) => {
    const side = game.teams.length ? game.teams.indexOf(game.teams[seat]) : seat;
    element.replaceChildren(
      arena.nameplate(seat, game.bots[seat % game.bots.length][1], tag(frame, seat)),
      make("div", { class: "holder" }, hand(frame.hands[seat])),
      castle(frame.faceUp[seat], frame.faceDown[seat]),
      make(
        "div",
        { class: "counts" },
        game.teams.length ? make("span", { class: "team" }, game.teams[seat]) : null,
        counted("Hand", frame.hands[seat].length, "total"),
        game.hasRounds ? counted("Points", frame.scores[seat], "points") : null,
      ),
    );
    Object.assign(element.dataset, { side, status: frame.status[seat] });
    element.classList.toggle("moving", frame.seat === seat);
    element.classList.toggle("winner", frame.places?.[seat] === 1);
  };

  const heap = (kind, title, count, label, cards) =>
    picture(
      `heap ${kind}`,
      `${title}: ${label}`,
      make("div", {}, ...(cards.length ? cards : [faceDown(null)])),
      counted(title, count),
    );

  const drawMiddle = (game, frame) => {
    const { drawCount, pile, burned } = frame;
    const ablaze = frame.events.some(({ action }) => action === "burn");
    const notes = [];
    if (game.hasRounds) notes.push(`Round ${frame.round}`);
    if (frame.places) notes.push(frame.last ? "Game over" : "Round over");
    else if (frame.phase === "arrange") notes.push("Setting up");
    else notes.push(`Needs ${frame.asked}`, ...(frame.descending ? ["downwards"] : []));
    const turning = game.names.length > 2 && !frame.places ? arena.icon("clockwise") : null;
    turning?.classList.toggle("backwards", frame.direction < 0);
    const order = frame.direction < 0 ? "Anticlockwise. " : "Clockwise. ";
    const need = make(
      "p",
      { class: "need" },
      turning,
      turning && make("span", { class: "unseen" }, order),
      notes.join(" · "),
    );
    table.querySelector(".middle").replaceChildren(
      make(
        "div",
        { class: "heaps" },
        heap(
          "draw",
          "Draw",
          drawCount,
          arena.count(drawCount, "card"),
          drawCount ? [faceDown(0)] : [],
        ),
        heap("pile", "Pile", pile.length, cardsText(pile), pile.slice(-PILE_SHOWN).map(faceUp)),
        heap(
          ablaze ? "burned ablaze" : "burned",
          "Burned",
          burned.length,
          arena.count(burned.length, "card"),
          burned.slice(-1).map(faceUp),
        ),
      ),
      make("div", { class: "needs" }, need),
    );
  };

  /** The cards that an event moved: where they now lie, and where they came from. */
  const journey = (event, frame) => {
    const all = (selector) => [...table.querySelectorAll(selector)];
    const seat = `[data-seat="${event.seat}"]`;
    const covered = frame.events.some(({ action }) => action === "burn" || action === "pickup");
    const onPile = (count) => (covered ? [] : all(".pile .card").slice(-count));
    switch (event.action) {
      case "play":
        return [onPile(event.count), `${seat} ${event.from === "hand" ? ".hand" : ".castle"}`];
      case "flip":
        return [onPile(1), `${seat} .castle`];
      case "top_card":
        return [all(".pile .card").slice(0, 1), ".draw"];
      case "pickup":
        return [all(`${seat} .hand > *`), ".pile"];
      case "burn":
        return [all(".burned .card"), ".pile"];
      default:
        return [[], null];
    }
  };

  const slide = (card, origin, duration) => {
    const [to, from] = [card, table.querySelector(origin)].map((e) => e.getBoundingClientRect());
    const x = from.x + from.width / 2 - to.x - to.width / 2;
    const y = from.y + from.height / 2 - to.y - to.height / 2;
    card.animate(
      { translate: [`${x}px ${y}px`, "0 0"], zIndex: [1, 1] },
      { duration, easing: "ease-out" },
    );
  };

  /** Cards take `duration` milliseconds to reach their places. */
  arena.drawTable = (game, frame, duration) => {
    table.querySelectorAll(".seat").forEach((place, seat) => drawSeat(game, frame, place, seat));
    drawMiddle(game, frame);
    for (const event of frame.events) {
      const [cards, origin] = journey(event, frame);
      for (const card of cards) {
        card.classList.toggle("fresh", card.matches(".pile *"));
        if (duration) slide(card, origin, duration);
      }
    }
  };
}
