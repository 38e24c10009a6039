// A bot that plays at random. Edit `choose`; Protocol.kt lists all that it can see.
// To build it yourself: kotlinc *.kt -include-runtime -d ../bot.jar

// Returns an index into turn.legal, never the move itself. Read JSON as in
// turn.view["heaps"][0].int(). `arena check --log` shows what you print.
fun choose(turn: Turn, game: Game): Int {
    return game.rng.nextInt(turn.legal.size)
}

fun main() {
    serve(::choose)
}
