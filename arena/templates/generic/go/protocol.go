// The referee's messages, and the loop that answers them. No need to edit this.

package main

import (
	"encoding/json"
	"math/rand"
	"os"
)

type Turn struct {
	Seat  int
	View  any // all that this seat may know
	Legal []any
}

type Game struct {
	Hello map[string]any // has game, seats, rules and move_time
	End   map[string]any // of the game before, or nil; has places
	Rng   *rand.Rand     // seeded at each start, so that games repeat
}

func serve(choose func(*Turn, *Game) int) {
	messages, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a stray print must not reach the referee
	var game Game
	for {
		var message map[string]any
		if messages.Decode(&message) != nil {
			return
		}
		answer := map[string]any{"id": message["id"]}
		switch message["type"] {
		case "hello":
			game.Hello = message
		case "start":
			game.Rng = rand.New(rand.NewSource(int64(message["seed"].(float64))))
		case "turn":
			turn := Turn{int(message["seat"].(float64)), message["view"], message["legal"].([]any)}
			answer["move"] = choose(&turn, &game)
		case "end":
			game.End = message
		}
		if message["id"] != nil && answers.Encode(answer) != nil {
			return
		}
	}
}
