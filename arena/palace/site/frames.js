// Unpacks a replay, as presenter.py wrote it, and picks out what one seat saw of it.
"use strict";

{
  const FIELDS = [
    "line",
    "seatLines",
    "events",
    "flipped",
    "status",
    "hands",
    "faceUp",
    "faceDown",
    "drawCount",
    "pile",
    "turn",
    "publicTurn",
  ];
  const TURN_FIELDS = ["seat", "phase", "asked", "direction", "descending"];
  const named = (fields, values) =>
    Object.fromEntries(fields.map((field, index) => [field, values[index]]));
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
    const frame = named(FIELDS, fields);
    Object.assign(frame, named(TURN_FIELDS, frame.turn));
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

  /** The game, with one list of frames for all its rounds. */
  arena.readGame = (game) => {
    const frames = [];
    let scores = game.names.map(() => 0);
    game.rounds.forEach((round, index) => {
      const [stalledFrom, stallNote] = round.stall ?? [];
      let frame;
      round.frames.forEach((fields, move) => {
        frame = unpackFrame(fields, frame);
        frame.stallNote = move === stalledFrom ? stallNote : null;
        frames.push(Object.assign(frame, { number: frames.length, round: index + 1, scores }));
      });
      scores = round.scores;
      Object.assign(frame, { scores, places: round.places, points: round.points });
    });
    Object.assign(frames.at(-1), { places: game.places, result: game.result, last: true });
    return { ...game, frames };
  };

  /** With 0 for a hidden card. A frame that `seat` must not see is joined to the next. */
  const seenBy = (frames, seat) => {
    const hide = (cards) => cards.map((rank) => rank && 0);
    const seen = [];
    let joined = [];
    for (const frame of frames) {
      joined.push(frame);
      const line = frame.seatLines ? frame.seatLines[seat] : frame.line;
      if (line === null) continue;
      seen.push({
        ...frame,
        ...(frame.publicTurn && frame.seat !== seat ? named(TURN_FIELDS, frame.publicTurn) : {}),
        line,
        events: joined.flatMap(({ events }) => events),
        stallNote: joined.find(({ stallNote }) => stallNote)?.stallNote,
        hands: frame.hands.map((hand, holder) => (holder === seat ? hand : hide(hand))),
        faceDown: frame.faceDown.map(hide),
      });
      joined = [];
    }
    return seen;
  };

  const marksOf = (game, frame, move) => {
    const forfeit = frame.events.find(({ action }) => action === "forfeit");
    return [
      move === 0 && frame.round > 1 && { kind: "round", title: `Round ${frame.round}` },
      frame.stallNote && { kind: "stall", title: frame.stallNote },
      forfeit && { kind: "fault", title: `A fault by ${game.names[forfeit.seat]}` },
    ].filter(Boolean);
  };

  /**
   * The frames as `seat` saw them, or all of them if it is null. Moves are counted as
   * `arena replay` counts them: in each round, and only those in view.
   */
  arena.framesFor = (game, seat) => {
    const frames = seat === null ? game.frames : seenBy(game.frames, seat);
    const lastMove = {};
    const moves = frames.map(({ round }) => (lastMove[round] = (lastMove[round] ?? -1) + 1));
    return frames.map((frame, at) => ({
      ...frame,
      line: [frame.line, frame.stallNote, frame.points, frame.result].filter(Boolean).join(" "),
      marks: marksOf(game, frame, moves[at]),
      move: moves[at],
      moves: lastMove[frame.round],
    }));
  };
}
