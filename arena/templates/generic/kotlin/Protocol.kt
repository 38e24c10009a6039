// The referee's messages, and the loop that answers them. No need to edit this.

class Turn(json: Json) {
    val seat = json["seat"].int()
    val view = json["view"] // all that this seat may know
    val legal = json["legal"].list { it }
}

class Game {
    lateinit var hello: Json // has game, seats, rules and move_time
    var end: Json? = null // of the game before; has places
    val rng = java.util.Random() // seeded at each start, so that games repeat
}

fun serve(choose: (Turn, Game) -> Int) {
    val answers = System.out
    System.setOut(System.err) // a stray print must not reach the referee
    val game = Game()
    for (line in System.`in`.bufferedReader().lineSequence().filter { it.isNotBlank() }) {
        val message = JsonReader(line).value()
        var move = ""
        when (message["type"].text()) {
            "hello" -> game.hello = message
            "start" -> game.rng.setSeed(message["seed"].int().toLong())
            "turn" -> move = ",\"move\":${choose(Turn(message), game)}"
            "end" -> game.end = message
        }
        if ("id" in message.members()) answers.println("{\"id\":${message["id"].int()}$move}")
        answers.flush()
    }
}
