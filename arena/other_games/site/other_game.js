// Unpacks a replay, as presenter.py wrote it, and shows the seats' pictures as large as they fit.
"use strict";

{
  const { make, byId } = arena;
  const [players, pictures] = ["players", "pictures"].map(byId);
  const WIDEST = 90; // letters. A longer line is no row of a board, so it wraps
  const GAP = 8; // pixels
  const [LETTER, LINE, MARGIN] = [0.61, 1.25, 1.6]; // in ems, as in other_game.css

  arena.readGame = (game) => ({ ...game, ...game.rounds[0] });

  /** The room in ems that any of these texts needs, so that the type keeps its size. */
  const roomFor = (texts) => {
    let [columns, rows] = [1, 1];
    for (const text of texts) {
      const lengths = text.split("\n").map((line) => line.length || 1);
      columns = lengths.reduce((most, length) => Math.max(most, Math.min(length, WIDEST)), columns);
      rows = Math.max(rows, lengths.reduce((sum, length) => sum + Math.ceil(length / WIDEST), 0));
    }
    return [columns * LETTER + MARGIN, rows * LINE + MARGIN];
  };

  /** As `seat` saw them, or all if it is null. They are numbered as `arena replay` numbers them. */
  arena.framesFor = (game, seat) => {
    const forfeited = [];
    const frames = game.frames.flatMap(([line, seatLines, shown, forfeits], number) => {
      if (forfeits !== null) forfeited.push(forfeits);
      if (seat !== null) [line, shown] = [seatLines[seat], [shown[seat] ?? shown[0]]];
      if (line === null) return [];
      const title = `A fault by ${game.names[forfeits]}`;
      const marks = forfeits === null ? [] : [{ kind: "fault", title }];
      return { number, round: 1, line, marks, shown, forfeited: [...forfeited] };
    });
    const last = frames.at(-1);
    if (game.result) last.line = `${last.line.replace(/[.]?$/, ".")} ${game.result}`;
    Object.assign(last, { places: game.places, last: true });
    const room = game.svg ? null : roomFor(frames.flatMap(({ shown }) => shown));
    return frames.map((frame, move) => ({ ...frame, room, move, moves: frames.length - 1 }));
  };

  let shape = [1, 1]; // a picture's width and height

  const arrange = () => {
    const count = pictures.children.length;
    const { width, height } = pictures.getBoundingClientRect();
    const caption = pictures.querySelector("figcaption")?.offsetHeight ?? 0;
    const rowHeight = (columns) => height / Math.ceil(count / columns) - caption - GAP;
    const scale = (columns) =>
      Math.min((width / columns - GAP) / shape[0], rowHeight(columns) / shape[1]);
    let best = 1;
    for (let columns = 2; columns <= count; columns++) {
      if (scale(columns) > scale(best)) best = columns;
    }
    const grid = `--columns:${best};--row:${rowHeight(best)}px;--gap:${GAP}px`;
    const size = `--scale:${scale(best)}px;--wide:${shape[0]};--tall:${shape[1]}`;
    pictures.style.cssText = `${grid};${size}`;
  };

  // In an <img>, SVG can run no script and load nothing.
  const emptyPicture = (game) => {
    const picture = game.svg ? make("img") : make("pre", { role: "group", tabindex: 0 });
    picture.onload = () => {
      shape = [picture.naturalWidth || 1, picture.naturalHeight || 1];
      arrange();
    };
    return make("figure", {}, make("figcaption"), picture);
  };

  const nameplate = (game, frame, seat) => {
    const forfeited = frame.forfeited.includes(seat);
    const words = [frame.places && arena.PLACES[frame.places[seat] - 1], forfeited && "forfeited"];
    const tag = words.filter(Boolean).join(", ");
    const element = arena.nameplate(seat, game.bots[seat][1], tag);
    Object.assign(element.dataset, { side: seat, status: forfeited ? "forfeited" : "in" });
    element.classList.toggle("mover", frame.line.startsWith(`@${seat}`));
    element.classList.toggle("winner", frame.places?.[seat] === 1);
    return element;
  };

  arena.seatPlayers = () => pictures.replaceChildren();

  arena.drawTable = (game, frame) => {
    const plates = game.names.map((_, seat) => nameplate(game, frame, seat));
    const isShared = frame.shown.length === 1;
    players.replaceChildren(...(isShared ? plates : []));
    // They are kept from move to move, and with them the focus and how far they are scrolled.
    if (pictures.children.length !== frame.shown.length) {
      pictures.replaceChildren(...frame.shown.map(() => emptyPicture(game)));
    }
    frame.shown.forEach((drawn, seat) => {
      const [caption, picture] = pictures.children[seat].children;
      const label = isShared ? "The position" : `What ${game.names[seat]} sees`;
      caption.replaceChildren(...(isShared ? [] : [plates[seat]]));
      picture.setAttribute(game.svg ? "alt" : "aria-label", label);
      if (game.svg) picture.src = `data:image/svg+xml,${encodeURIComponent(drawn)}`;
      else picture.textContent = drawn;
    });
    shape = frame.room ?? shape;
    arrange();
  };

  new ResizeObserver(arrange).observe(pictures);
}
