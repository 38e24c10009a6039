// The loop that answers the referee. No need to edit this. It calls choose(turn, game):
//   turn has seat, legal, and view, which is all that this seat may know.
//   game.hello has game, seats, rules and move_time. game.end has the places of the game before.
//   game.roll(n) is a random number from 0 to n - 1, seeded at each start so that games repeat.
"use strict";

exports.serve = function (choose) {
  console.log = console.info = console.debug = console.error; // stdout is for the referee
  let dice = 1;
  let unfinished = "";
  const game = { roll: (n) => (dice = (dice * 48271) % 2147483647) % n };
  // Not readline, which also ends a line at characters that JSON may hold.
  process.stdin.setEncoding("utf8").on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    for (const line of lines.filter((line) => line.trim())) {
      const message = JSON.parse(line);
      if (message.type === "hello") game.hello = message;
      if (message.type === "start") dice = (message.seed % 2147483646) + 1;
      if (message.type === "end") game.end = message;
      const move = message.type === "turn" ? choose(message, game) : undefined;
      if ("id" in message) process.stdout.write(JSON.stringify({ id: message.id, move }) + "\n");
    }
  });
};
