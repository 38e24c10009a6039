// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.

const val JOKER = 15

class Rules(json: Json) {
    val decks = json["decks"].int()
    val jokers = json["jokers"].bool()
    val handSize = json["hand_size"].int()
    val drawTo = json["draw_to"].int()
    val setup = json["setup"].text()
    val matchCount = json["match_count"].text()
    val fourBurns = json["four_burns"].text()
    val fourThroughInvisible = json["four_through_invisible"].bool()
    val burnObeysMax = json["burn_obeys_max"].bool()
    val voluntaryPickup = json["voluntary_pickup"].bool()
    val descending = json["descending"].bool()
    val topCard = json["top_card"].text()
    val topCardAfterBurn = json["top_card_after_burn"].bool()
    val playAgain = json["play_again"].bool()
    val jumpIn = json["jump_in"].bool()
    val noSpecialFinish = json["no_special_finish"].bool()
    val castleOrder = json["castle_order"].bool()
    val teams = json["teams"].bool()
    val loseAt = json["lose_at"].int()
    val stallLimit = json["stall_limit"].int()
    val stallResult = json["stall_result"].text()
    // by rank, as in {2: "reset", 10: "burn"}
    val powers = json["powers"].members().entries.associate { it.key.toInt() to it.value.text() }
}

class Player(json: Json) {
    val handCount = json["hand_count"].int()
    val faceUp = json["face_up"].list { it.int() }
    val faceDownCount = json["face_down_count"].int()
}

/** What the pile asks for: at least `count` cards of a rank from `min` to `max`. */
class Need(json: Json) {
    val min = json["min"].int()
    val max = json["max"].int()
    val count = json["count"].int()
}

class Move(json: Json) {
    val action = json["action"].text() // play, pickup, pass, flip or arrange
    val rank = json["rank"].int() // play
    val count = json["count"].int() // play
    val index = json["index"].int() // flip
    val faceUp = json["face_up"].list { it.int() } // arrange
}

/** The action is arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit. */
class Event(json: Json) {
    val action = json["action"].text()
    val seat = json["seat"].real()?.toInt() ?: -1 // -1 for top_card
    val rank = json["rank"].int() // play, flip, top_card
    val count = json["count"].int() // play, draw
    val from = json["from"].text() // play: hand or face_up
    val fits = json["fits"].bool() // flip
    val cards = json["cards"].list { it.int() } // pickup, burn
    val faceUp = json["face_up"].list { it.int() } // arrange
}

class Hello(json: Json) {
    val protocol = json["protocol"].int()
    val seats = json["seats"].int()
    val rules = Rules(json["rules"])
    val moveTime = json["move_time"].real() ?: 0.0 // seconds
    val gameTime = json["game_time"].real() // seconds for a whole round, or null
}

class Start(json: Json) {
    val seat = json["seat"].int()
    val seed = json["seed"].int() // for your own dice, so that games repeat
    val round = json["round"].int()
    val scores = json["scores"].list { it.int() }
    val first = json["first"].int()
    val hand = json["hand"].list { it.int() }
    val players = json["players"].list(::Player)
}

class Turn(json: Json) {
    val phase = json["phase"].text() // arrange, play, wait, again or jump
    val seat = json["seat"].int()
    val hand = json["hand"].list { it.int() }
    val players = json["players"].list(::Player) // by seat
    val pile = json["pile"].list { it.int() } // bottom first
    val need = Need(json["need"])
    val drawCount = json["draw_count"].int()
    val direction = json["direction"].int()
    val descending = json["descending"].bool()
    val quiet = json["quiet"].int() // the round stalls when this reaches the stall limit
    val legal = json["legal"].list(::Move)
    val events = json["events"].list(::Event) // since your last message
}

class End(json: Json) {
    val places = json["places"].list { it.int() }
    val stalled = json["stalled"].bool()
    val scores = json["scores"].list { it.int() }
    val last = json["last"].bool()
    val events = json["events"].list(::Event)
}

/** What was said before this turn. */
class Game {
    lateinit var hello: Hello
    lateinit var start: Start // of this round
    val history = mutableListOf<Event>() // of this round, this turn's events too
    var end: End? = null // of the round before
}

/** Answers the referee until its input ends. */
fun serve(choose: (Turn, Game) -> Int) {
    val answers = System.out
    System.setOut(System.err) // a stray print must not reach the referee
    val game = Game()
    for (line in System.`in`.bufferedReader().lineSequence().filter { it.isNotBlank() }) {
        val message = JsonReader(line).value()
        var move = ""
        when (message["type"].text()) {
            "hello" -> game.hello = Hello(message)
            "start" -> {
                game.start = Start(message)
                game.history.clear()
            }
            "turn" -> {
                val turn = Turn(message)
                game.history.addAll(turn.events)
                move = ",\"move\":${choose(turn, game)}"
            }
            "end" -> game.end = End(message)
        }
        if ("id" in message.members()) {
            answers.println("{\"id\":${message["id"].int()}$move}")
            answers.flush()
        }
    }
}
