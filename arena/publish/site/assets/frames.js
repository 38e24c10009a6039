// Unpacks a replay, as scripts.py wrote it, and picks out what one seat saw of it.
"use strict";

{
  const FIELDS = [
    "line",
    "seatLines",
    "events",
    "flipped",
    "hands",
    "faceUp",
    "faceDown",
    "status",
    "drawCount",
    "pile",
    "need",
    "direction",
    "descending",
    "phase",
    "seat",
  ];
  const bytes = (base64) => Array.from(atob(base64), (character) => character.charCodeAt(0));

  /** The three places of a castle's row once it holds `cards`. A card that stays does not move. */
  const keepPlaces = (places, cards) => {
    const left = [...cards];
    const kept = [...places].reverse().map((rank) => (rank === left.at(-1) ? left.pop() : null));
    return left.length ? [0, 1, 2].map((place) => cards[place] ?? null) : kept.reverse();
  };

  const withoutFlipped = (places, flipped) => {
    const taken = places.flatMap((rank, place) => (rank === null ? [] : [place]))[flipped];
    return places.map((rank, place) => (place === taken ? null : rank));
  };

  const unpackFrame = (fields, before) => {
    const frame = Object.fromEntries(FIELDS.map((field, index) => [field, fields[index]]));
    frame.hands = frame.hands.map(bytes);
    frame.pile = bytes(frame.pile);
    frame.faceUp = frame.faceUp.map((row, seat) =>
      keepPlaces(before?.faceUp[seat] ?? [null, null, null], bytes(row)),
    );
    frame.faceDown = frame.faceDown.map((row, seat) => {
      const places = before?.faceDown[seat] ?? [];
      const flips = frame.flipped !== null && seat === before.seat;
      return flips ? withoutFlipped(places, frame.flipped) : keepPlaces(places, bytes(row));
    });
    const burns = frame.events.filter(({ action }) => action === "burn");
    frame.burned = [...(before?.burned ?? []), ...burns.flatMap(({ cards }) => cards)];
    return frame;
  };

  /** The game, with one list of frames for all its rounds. Undefined if it was not published. */
  arena.loadReplay = async (id) => {
    const packed = await arena.load("replays", id);
    if (packed === undefined) return undefined;
    const stream = new Blob([Uint8Array.from(bytes(packed))]).stream();
    const game = await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).json();
    const frames = [];
    let scores = game.names.map(() => 0);
    game.rounds.forEach((round, index) => {
      let frame;
      for (const fields of round.frames) {
        frame = unpackFrame(fields, frame);
        frames.push(Object.assign(frame, { number: frames.length, round: index + 1, scores }));
      }
      scores = round.scores;
      Object.assign(frame, { scores, places: round.places });
    });
    Object.assign(frames.at(-1), { places: game.places, last: true });
    return { ...game, id, frames };
  };

  /** Moves are counted as `arena replay` counts them: in each round, and only those in view. */
  const numbered = (frames) => {
    const lastMove = {};
    const moves = frames.map(({ round }) => (lastMove[round] = (lastMove[round] ?? -1) + 1));
    return frames.map((frame, at) => ({ ...frame, move: moves[at], moves: lastMove[frame.round] }));
  };

  /** The frames as `seat` saw them, with 0 for a hidden card. All of them if `seat` is null. */
  arena.framesFor = (game, seat) => {
    if (seat === null) return numbered(game.frames);
    const hide = (cards) => cards.map((rank) => rank && 0);
    const seen = [];
    let events = [];
    for (const frame of game.frames) {
      const line = frame.seatLines ? frame.seatLines[seat] : frame.line;
      events.push(...frame.events);
      if (line === null) continue;
      const hands = frame.hands.map((hand, holder) => (holder === seat ? hand : hide(hand)));
      seen.push({ ...frame, line, events, hands, faceDown: frame.faceDown.map(hide) });
      events = [];
    }
    return numbered(seen);
  };
}
