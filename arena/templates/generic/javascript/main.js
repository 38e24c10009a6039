// A bot that plays at random. Edit `choose`; protocol.js lists all that it can see.
"use strict";

const { serve } = require("./protocol.js");

// Returns an index into turn.legal, never the move itself.
// `arena check --log` shows what you console.log.
function choose(turn, game) {
  return game.roll(turn.legal.length);
}

serve(choose);
