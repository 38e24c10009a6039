// Draws one frame on the card table.
"use strict";

{
  const { make, faceUp, faceDown, cardsText } = arena;
  const table = arena.byId("table");
  const sides = Number(arena.byId("viewer").dataset.sides);
  const loseAt = Number(arena.byId("viewer").dataset.loseAt);
  const LOOSE_HAND = 8; // a larger hand is stacked by rank
  const PILE_SHOWN = 5;
  const PLACES = ["1st", "2nd", "3rd", "4th", "5th"];
  const TURNS = {
    arrange: "choosing",
    play: "to play",
    wait: "match or pass",
    again: "may play again",
    jump: "may jump in",
  };
  const picture = (kind, label, ...children) =>
    make("div", { class: kind, role: "img", "aria-label": label }, ...children);

  const hand = (ranks) => {
    const unknown = ranks.includes(0);
    const held = (rank, copies) =>
      make(
        "span",
        {},
        faceUp(rank),
        copies > 1 ? make("span", { class: "copies" }, `${copies}`) : null,
      );
    let cards = ranks.map((rank) => held(rank, 1));
    if (ranks.length > LOOSE_HAND) {
      const stacks = [...new Set(ranks)].map((rank) =>
        held(rank, ranks.filter((r) => r === rank).length),
      );
      cards = unknown ? [...cards.slice(1, LOOSE_HAND), ...stacks] : stacks;
    }
    const kind = unknown ? "unknown" : ranks.length > LOOSE_HAND ? "stacked" : "loose";
    return picture(`hand ${kind}`, `Hand: ${cardsText(ranks)}`, ...cards);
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
    return PLACES[frame.places[seat] - 1] + (status === "forfeited" ? ", forfeited" : "");
  };

  const seatAt = (game, frame, seat, position) => {
    const seats = game.names.length;
    const words = tag(frame, seat);
    const area = "abcdef"[position];
    const plate = make(
      "div",
      { class: "plate" },
      make("span", { class: "number", title: `Seat ${seat}` }, `${seat}`),
      make("span", { class: "who" }, arena.name(game.bots[seat % sides][1])),
      loseAt ? make("span", { class: "points" }, `${frame.scores[seat]}/${loseAt}`) : null,
      words ? make("span", { class: "tag" }, words) : null,
    );
    const element = make(
      "div",
      {
        class: `seat side-${seat % sides} ${frame.status[seat]}`,
        "data-seat": seat,
        "data-area": area,
        style: `grid-area:${area}`,
      },
      plate,
      hand(frame.hands[seat]),
      castle(frame.faceUp[seat], frame.faceDown[seat]),
    );
    // The castle lies between a player and the middle of the table.
    element.classList.toggle("near", Math.min(position, seats - position) < seats / 4);
    element.classList.toggle("moving", frame.seat === seat);
    element.classList.toggle("winner", frame.places?.[seat] === 1);
    return element;
  };

  const heap = (kind, title, count, label, cards) =>
    picture(
      `heap ${kind}`,
      `${title}: ${label}`,
      make("div", {}, ...(cards.length ? cards : [faceDown(null)])),
      make("span", {}, `${title} `, make("b", {}, `${count}`)),
    );

  const middle = (game, frame) => {
    const { drawCount, pile, burned } = frame;
    const ablaze = frame.events.some(({ action }) => action === "burn");
    const notes = [];
    if (loseAt) notes.push(`Round ${frame.round}`);
    if (frame.places) notes.push(frame.last ? "Game over" : "Round over");
    else if (frame.phase === "arrange") notes.push("Setting up");
    else notes.push(`Needs ${frame.need}`, ...(frame.descending ? ["downwards"] : []));
    const turning = game.names.length > 2 && !frame.places ? arena.icon("clockwise") : null;
    turning?.classList.toggle("backwards", frame.direction < 0);
    const order = frame.direction < 0 ? "Anticlockwise. " : "Clockwise. ";
    return make(
      "div",
      { class: "middle" },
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
      make(
        "p",
        { class: "need" },
        turning,
        turning && make("span", { class: "unseen" }, order),
        notes.join(" · "),
      ),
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

  /** `nearest` sits at the bottom. Cards take `duration` milliseconds to reach their places. */
  arena.drawTable = (game, frame, nearest, duration) => {
    const seats = game.names.length;
    table.replaceChildren(
      ...game.names.map((_, seat) => seatAt(game, frame, seat, (seat - nearest + seats) % seats)),
      middle(game, frame),
    );
    for (const event of frame.events) {
      const [cards, origin] = journey(event, frame);
      for (const card of cards) {
        card.classList.toggle("fresh", card.matches(".pile *"));
        if (duration) slide(card, origin, duration);
      }
    }
  };
}
