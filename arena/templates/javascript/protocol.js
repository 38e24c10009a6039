// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
"use strict";

const readline = require("readline");

/**
 * @typedef {object} Rules
 * @property {number} decks
 * @property {boolean} jokers
 * @property {number} hand_size
 * @property {number} draw_to
 * @property {string} setup
 * @property {string} match_count
 * @property {string} four_burns
 * @property {boolean} four_through_invisible
 * @property {boolean} burn_obeys_max
 * @property {boolean} voluntary_pickup
 * @property {boolean} descending
 * @property {string} top_card
 * @property {boolean} top_card_after_burn
 * @property {boolean} play_again
 * @property {boolean} jump_in
 * @property {boolean} no_special_finish
 * @property {boolean} castle_order
 * @property {boolean} teams
 * @property {number} lose_at
 * @property {number} stall_limit
 * @property {string} stall_result
 * @property {Record<number, string>} powers by rank, as in {2: "reset", 10: "burn"}
 */

/**
 * @typedef {object} Player
 * @property {number} hand_count
 * @property {number[]} face_up
 * @property {number} face_down_count
 */

/**
 * What the pile asks for: at least `count` cards of a rank from `min` to `max`.
 * @typedef {{min: number, max: number, count: number}} Need
 */

/**
 * @typedef {object} Move
 * @property {string} action play, pickup, pass, flip or arrange
 * @property {number} rank play
 * @property {number} count play
 * @property {number} index flip
 * @property {number[]} face_up arrange
 */

/**
 * @typedef {object} Event
 * @property {string} action arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
 * @property {number} seat all but top_card
 * @property {number} rank play, flip, top_card
 * @property {number} count play, draw
 * @property {string} from play: hand or face_up
 * @property {boolean} fits flip
 * @property {number[]} cards pickup, burn
 * @property {number[]} face_up arrange
 */

/**
 * @typedef {object} Hello
 * @property {number} protocol
 * @property {number} seats
 * @property {Rules} rules
 * @property {number} move_time seconds
 * @property {number} [game_time] seconds for all your moves in a round, if that is limited
 */

/**
 * @typedef {object} Start
 * @property {number} seat
 * @property {number} seed for your own dice, so that games repeat
 * @property {number} round
 * @property {number[]} scores
 * @property {number} first
 * @property {number[]} hand
 * @property {Player[]} players
 */

/**
 * @typedef {object} Turn
 * @property {string} phase arrange, play, wait, again or jump
 * @property {number} seat
 * @property {number[]} hand
 * @property {Player[]} players by seat
 * @property {number[]} pile bottom first
 * @property {Need} need
 * @property {number} draw_count
 * @property {number} direction
 * @property {boolean} descending
 * @property {number} quiet the round stalls when this reaches rules.stall_limit
 * @property {Move[]} legal
 * @property {Event[]} events since your last message
 */

/**
 * @typedef {object} End
 * @property {number[]} places
 * @property {boolean} stalled
 * @property {number[]} scores
 * @property {boolean} last
 * @property {Event[]} events
 */

/**
 * What was said before this turn.
 * @typedef {object} Game
 * @property {Hello} hello
 * @property {Start} start of this round
 * @property {Event[]} history of this round, this turn's events too
 * @property {End | null} end of the round before
 */

// The JSON leaves out the fields that an action does not use.
const parseMove = (move) => ({ rank: 0, count: 0, index: 0, face_up: [], ...move });
const parseEvent = (event) => ({
  seat: -1,
  rank: 0,
  count: 0,
  from: "",
  fits: false,
  cards: [],
  face_up: [],
  ...event,
});

/** @param {(turn: Turn, game: Game) => number} choose */
function serve(choose) {
  console.log = console.info = console.debug = console.error; // stdout is for the referee
  const game = { hello: null, start: null, history: [], end: null };
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    if (!line.trim()) return;
    const message = JSON.parse(line);
    const answer = { id: message.id };
    if (message.type === "hello") {
      game.hello = message;
    } else if (message.type === "start") {
      game.start = message;
      game.history = [];
    } else if (message.type === "turn") {
      const events = message.events.map(parseEvent);
      for (const event of events) game.history.push(event);
      answer.move = choose({ ...message, legal: message.legal.map(parseMove), events }, game);
    } else if (message.type === "end") {
      game.end = { ...message, events: message.events.map(parseEvent) };
    }
    if ("id" in message) process.stdout.write(JSON.stringify(answer) + "\n");
  });
}

module.exports = { serve };
