// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntBiFunction;

final class Protocol {
    static final int JOKER = 15;

    static final class Rules {
        final int decks, handSize, drawTo, loseAt, stallLimit;
        final boolean jokers, fourThroughInvisible, burnObeysMax, voluntaryPickup, descending;
        final boolean topCardAfterBurn, playAgain, jumpIn, noSpecialFinish, castleOrder, teams;
        final String setup, matchCount, fourBurns, topCard, stallResult;
        final Map<Integer, String> powers = new TreeMap<>(); // by rank, as in {2=reset, 10=burn}

        Rules(Json json) {
            decks = json.get("decks").integer();
            handSize = json.get("hand_size").integer();
            drawTo = json.get("draw_to").integer();
            loseAt = json.get("lose_at").integer();
            stallLimit = json.get("stall_limit").integer();
            jokers = json.get("jokers").bool();
            fourThroughInvisible = json.get("four_through_invisible").bool();
            burnObeysMax = json.get("burn_obeys_max").bool();
            voluntaryPickup = json.get("voluntary_pickup").bool();
            descending = json.get("descending").bool();
            topCardAfterBurn = json.get("top_card_after_burn").bool();
            playAgain = json.get("play_again").bool();
            jumpIn = json.get("jump_in").bool();
            noSpecialFinish = json.get("no_special_finish").bool();
            castleOrder = json.get("castle_order").bool();
            teams = json.get("teams").bool();
            setup = json.get("setup").text();
            matchCount = json.get("match_count").text();
            fourBurns = json.get("four_burns").text();
            topCard = json.get("top_card").text();
            stallResult = json.get("stall_result").text();
            for (int rank = 2; rank <= JOKER; rank++) {
                Json power = json.get("powers").get(Integer.toString(rank));
                if (power.exists()) powers.put(rank, power.text());
            }
        }
    }

    static final class Player {
        final int handCount;
        final int[] faceUp;
        final int faceDownCount;

        Player(Json json) {
            handCount = json.get("hand_count").integer();
            faceUp = json.get("face_up").integers();
            faceDownCount = json.get("face_down_count").integer();
        }
    }

    /** What the pile asks for: at least `count` cards of a rank from `min` to `max`. */
    static final class Need {
        final int min, max, count;

        Need(Json json) {
            min = json.get("min").integer();
            max = json.get("max").integer();
            count = json.get("count").integer();
        }
    }

    static final class Move {
        final String action; // play, pickup, pass, flip or arrange
        final int rank, count; // play
        final int index; // flip
        final int[] faceUp; // arrange

        Move(Json json) {
            action = json.get("action").text();
            rank = json.get("rank").integer();
            count = json.get("count").integer();
            index = json.get("index").integer();
            faceUp = json.get("face_up").integers();
        }
    }

    static final class Event {
        // arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
        final String action;
        final int seat; // -1 for top_card
        final int rank; // play, flip, top_card
        final int count; // play, draw
        final String from; // play: hand or face_up
        final boolean fits; // flip
        final int[] cards; // pickup, burn
        final int[] faceUp; // arrange

        Event(Json json) {
            action = json.get("action").text();
            seat = json.get("seat").exists() ? json.get("seat").integer() : -1;
            rank = json.get("rank").integer();
            count = json.get("count").integer();
            from = json.get("from").text();
            fits = json.get("fits").bool();
            cards = json.get("cards").integers();
            faceUp = json.get("face_up").integers();
        }
    }

    static final class Hello {
        final int protocol;
        final int seats;
        final Rules rules;
        final double moveTime; // seconds
        final double gameTime; // seconds for all your moves in a round, or 0 for no limit

        Hello(Json json) {
            protocol = json.get("protocol").integer();
            seats = json.get("seats").integer();
            rules = new Rules(json.get("rules"));
            moveTime = json.get("move_time").real();
            gameTime = json.get("game_time").real();
        }
    }

    static final class Start {
        final int seat;
        final int seed; // for your own dice, so that games repeat
        final int round;
        final int[] scores;
        final int first;
        final int[] hand;
        final List<Player> players;

        Start(Json json) {
            seat = json.get("seat").integer();
            seed = json.get("seed").integer();
            round = json.get("round").integer();
            scores = json.get("scores").integers();
            first = json.get("first").integer();
            hand = json.get("hand").integers();
            players = json.get("players").list(Player::new);
        }
    }

    static final class Turn {
        final String phase; // arrange, play, wait, again or jump
        final int seat;
        final int[] hand;
        final List<Player> players; // by seat
        final int[] pile; // bottom first
        final Need need;
        final int drawCount;
        final int direction;
        final boolean descending;
        final int quiet; // the round stalls when this reaches rules.stallLimit
        final List<Move> legal;
        final List<Event> events; // since your last message

        Turn(Json json) {
            phase = json.get("phase").text();
            seat = json.get("seat").integer();
            hand = json.get("hand").integers();
            players = json.get("players").list(Player::new);
            pile = json.get("pile").integers();
            need = new Need(json.get("need"));
            drawCount = json.get("draw_count").integer();
            direction = json.get("direction").integer();
            descending = json.get("descending").bool();
            quiet = json.get("quiet").integer();
            legal = json.get("legal").list(Move::new);
            events = json.get("events").list(Event::new);
        }
    }

    static final class End {
        final int[] places;
        final boolean stalled;
        final int[] scores;
        final boolean last;
        final List<Event> events;

        End(Json json) {
            places = json.get("places").integers();
            stalled = json.get("stalled").bool();
            scores = json.get("scores").integers();
            last = json.get("last").bool();
            events = json.get("events").list(Event::new);
        }
    }

    /** What was said before this turn. */
    static final class Game {
        Hello hello;
        Start start; // of this round
        final List<Event> history = new ArrayList<>(); // of this round, this turn's events too
        End end; // of the round before, or null
    }

    /** Answers the referee until its input ends. */
    static void serve(ToIntBiFunction<Turn, Game> choose) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err); // a stray print must not reach the referee
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Game game = new Game();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = new Json(line);
            StringBuilder answer = new StringBuilder("{\"id\":");
            answer.append(message.get("id").integer());
            String type = message.get("type").text();
            if (type.equals("hello")) {
                game.hello = new Hello(message);
            } else if (type.equals("start")) {
                game.start = new Start(message);
                game.history.clear();
            } else if (type.equals("turn")) {
                Turn turn = new Turn(message);
                game.history.addAll(turn.events);
                answer.append(",\"move\":").append(choose.applyAsInt(turn, game));
            } else if (type.equals("end")) {
                game.end = new End(message);
            }
            if (message.get("id").exists()) {
                answers.print(answer.append("}\n"));
                answers.flush();
            }
        }
    }
}
