// A Palace bot. Edit `choose`; protocol.js lists all that it can see.
"use strict";

const { serve } = require("./protocol.js");

const JOKER = 15;

/**
 * Returns an index into turn.legal. `arena check --log` shows what you console.log.
 * @param {import("./protocol.js").Turn} turn
 * @param {import("./protocol.js").Game} game
 * @returns {number}
 */
function choose(turn, game) {
  if (turn.phase === "arrange") return turn.legal.length - 1; // the highest cards go face up

  // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
  let best = -1;
  turn.legal.forEach((move, index) => {
    const special = move.rank === JOKER || move.rank in game.hello.rules.powers;
    if (move.action !== "play" || special) return;
    if (best < 0 || move.rank === turn.legal[best].rank) best = index;
  });
  return Math.max(best, 0);
}

serve(choose);
