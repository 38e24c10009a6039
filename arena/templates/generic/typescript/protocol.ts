// The referee's messages, and the loop that answers them. No need to edit this.

export interface Turn {
  seat: number;
  view: any; // all that this seat may know
  legal: any[];
}

export interface Game {
  hello: { game: string; seats: number; rules: any; move_time: number; game_time?: number };
  end?: { places: number[] }; // of the game before
  roll(n: number): number; // from 0 to n - 1, seeded at each start so that games repeat
}

export function serve(choose: (turn: Turn, game: Game) => number): void {
  console.log = console.info = console.debug = console.error; // stdout is for the referee
  let dice = 1;
  let unfinished = "";
  const game = { roll: (n: number) => (dice = (dice * 48271) % 2147483647) % n } as Game;
  // Not readline, which also ends a line at characters that JSON may hold.
  process.stdin.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop()!;
    for (const line of lines.filter((line) => line.trim())) {
      const message = JSON.parse(line);
      if (message.type === "hello") game.hello = message;
      if (message.type === "start") dice = (message.seed % 2147483646) + 1;
      if (message.type === "end") game.end = message;
      const move = message.type === "turn" ? choose(message, game) : undefined;
      if ("id" in message) process.stdout.write(JSON.stringify({ id: message.id, move }) + "\n");
    }
  });
}
