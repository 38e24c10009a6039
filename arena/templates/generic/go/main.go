// A bot that plays at random. Edit choose; protocol.go lists all that it can see.
// To build it yourself: go build
package main

// choose returns an index into turn.Legal, never the move itself. Read JSON as in
// turn.View.(map[string]any)["heaps"].([]any)[0].(float64).
// `arena check --log` shows what you print.
func choose(turn *Turn, game *Game) int {
	return game.Rng.Intn(len(turn.Legal))
}

func main() {
	serve(choose)
}
