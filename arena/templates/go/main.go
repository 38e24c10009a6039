// A Palace bot. Edit choose; protocol.go lists all that it can see.
// To build it yourself: go build
package main

// choose returns an index into turn.Legal. `arena check --log` shows what you print.
func choose(turn *Turn, game *Game) int {
	if turn.Phase == "arrange" {
		return len(turn.Legal) - 1 // the highest cards go face up
	}

	// Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
	best := -1
	for index, move := range turn.Legal {
		special := move.Rank == Joker || game.Hello.Rules.Powers[move.Rank] != ""
		if move.Action != "play" || special {
			continue
		}
		if best < 0 || move.Rank == turn.Legal[best].Rank {
			best = index
		}
	}
	if best < 0 {
		return 0
	}
	return best
}

func main() {
	serve(choose)
}
