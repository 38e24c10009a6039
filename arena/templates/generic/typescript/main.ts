// A bot that plays at random. Edit `choose`; protocol.ts lists all that it can see.
// To run it yourself: node main.ts (Node.js 22.18 or later). To check types: npm install && npx tsc
import { serve } from "./protocol.ts";
import type { Game, Turn } from "./protocol.ts";

// Returns an index into turn.legal, never the move itself.
// `arena check --log` shows what you console.log.
function choose(turn: Turn, game: Game): number {
  return game.roll(turn.legal.length);
}

serve(choose);
