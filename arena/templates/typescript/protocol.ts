// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
import { createInterface } from "node:readline";

export const JOKER = 15;

export interface Rules {
  decks: number;
  jokers: boolean;
  hand_size: number;
  draw_to: number;
  setup: string;
  match_count: string;
  four_burns: string;
  four_through_invisible: boolean;
  burn_obeys_max: boolean;
  voluntary_pickup: boolean;
  descending: boolean;
  top_card: string;
  top_card_after_burn: boolean;
  play_again: boolean;
  jump_in: boolean;
  no_special_finish: boolean;
  castle_order: boolean;
  teams: boolean;
  lose_at: number;
  stall_limit: number;
  stall_result: string;
  powers: Record<number, string>; // by rank, as in {2: "reset", 10: "burn"}
}

export interface Player {
  hand_count: number;
  face_up: number[];
  face_down_count: number;
}

/** What the pile asks for: at least `count` cards of a rank from `min` to `max`. */
export interface Need {
  min: number;
  max: number;
  count: number;
}

export interface Move {
  action: string; // play, pickup, pass, flip or arrange
  rank: number; // play
  count: number; // play
  index: number; // flip
  face_up: number[]; // arrange
}

/** The action is arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit. */
export interface Event {
  action: string;
  seat: number; // -1 for top_card
  rank: number; // play, flip, top_card
  count: number; // play, draw
  from: string; // play: hand or face_up
  fits: boolean; // flip
  cards: number[]; // pickup, burn
  face_up: number[]; // arrange
}

export interface Hello {
  protocol: number;
  seats: number;
  rules: Rules;
  move_time: number; // seconds
  game_time?: number; // seconds for all your moves in a round, if that is limited
}

export interface Start {
  seat: number;
  seed: number; // for your own dice, so that games repeat
  round: number;
  scores: number[];
  first: number;
  hand: number[];
  players: Player[];
}

export interface Turn {
  phase: string; // arrange, play, wait, again or jump
  seat: number;
  hand: number[];
  players: Player[]; // by seat
  pile: number[]; // bottom first
  need: Need;
  draw_count: number;
  direction: number;
  descending: boolean;
  quiet: number; // the round stalls when this reaches the stall limit
  legal: Move[];
  events: Event[]; // since your last message
}

export interface End {
  places: number[];
  stalled: boolean;
  scores: number[];
  last: boolean;
  events: Event[];
}

/** What was said before this turn. */
export interface Game {
  hello: Hello;
  start: Start; // of this round
  history: Event[]; // of this round, this turn's events too
  end?: End; // of the round before
}

// The JSON leaves out the fields that an action does not use.
function parseMove(move: Partial<Move>): Move {
  return { action: "", rank: 0, count: 0, index: 0, face_up: [], ...move };
}

function parseEvent(event: Partial<Event>): Event {
  const unused = { seat: -1, rank: 0, count: 0, from: "", fits: false, cards: [], face_up: [] };
  return { action: "", ...unused, ...event };
}

/** Answers the referee until its input ends. */
export function serve(choose: (turn: Turn, game: Game) => number): void {
  console.log = console.info = console.debug = console.error; // stdout is for the referee
  const game = { history: [] as Event[] } as Game;
  createInterface({ input: process.stdin }).on("line", (line: string) => {
    if (!line.trim()) return;
    const message = JSON.parse(line);
    let move: number | undefined;
    if (message.type === "hello") {
      game.hello = message;
    } else if (message.type === "start") {
      game.start = message;
      game.history = [];
    } else if (message.type === "turn") {
      const events = message.events.map(parseEvent);
      for (const event of events) game.history.push(event);
      move = choose({ ...message, legal: message.legal.map(parseMove), events }, game);
    } else if (message.type === "end") {
      game.end = { ...message, events: message.events.map(parseEvent) };
    }
    if ("id" in message) process.stdout.write(JSON.stringify({ id: message.id, move }) + "\n");
  });
}
