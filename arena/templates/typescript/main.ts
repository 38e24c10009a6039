// A Palace bot. Edit `choose`; protocol.ts lists all that it can see.
// To run it yourself: node main.ts (Node.js 22.18 or later). To check types: npm install && npx tsc
import { JOKER, serve } from "./protocol.ts";
import type { Game, Turn } from "./protocol.ts";

/** Returns an index into turn.legal. `arena check --log` shows what you console.log. */
function choose(turn: Turn, game: Game): number {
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
