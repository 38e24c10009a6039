// A Palace bot. Edit `choose`; Protocol.kt lists all that it can see.
// To build it yourself: kotlinc *.kt -include-runtime -d ../bot.jar

/** Returns an index into turn.legal. `arena check --log` shows what you print. */
fun choose(turn: Turn, game: Game): Int {
    if (turn.phase == "arrange") return turn.legal.size - 1 // the highest cards go face up

    // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
    var best = -1
    for ((index, move) in turn.legal.withIndex()) {
        val special = move.rank == JOKER || move.rank in game.hello.rules.powers
        if (move.action != "play" || special) continue
        if (best < 0 || move.rank == turn.legal[best].rank) best = index
    }
    return maxOf(best, 0)
}

fun main() {
    serve(::choose)
}
