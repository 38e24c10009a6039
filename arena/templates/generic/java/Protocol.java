// The referee's messages, and the loop that answers them. No need to edit this.
import java.io.*;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntBiFunction;

final class Protocol {
    static final class Turn {
        int seat;
        Json view; // all that this seat may know
        List<Json> legal;
    }

    static final class Game {
        Json hello; // has game, seats, rules and move_time
        Json end; // of the game before, or null; has places
        final Random rng = new Random(); // seeded at each start, so that games repeat
    }

    static void serve(ToIntBiFunction<Turn, Game> choose) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err); // a stray print must not reach the referee
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        Game game = new Game();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = new Json(line);
            StringBuilder answer = new StringBuilder("{\"id\":").append(message.get("id"));
            String type = message.get("type").text();
            if (type.equals("hello")) game.hello = message;
            if (type.equals("start")) game.rng.setSeed(message.get("seed").integer());
            if (type.equals("end")) game.end = message;
            if (type.equals("turn")) {
                Turn turn = new Turn();
                turn.seat = message.get("seat").integer();
                turn.view = message.get("view");
                turn.legal = message.get("legal").list(move -> move);
                answer.append(",\"move\":").append(choose.applyAsInt(turn, game));
            }
            if (message.get("id").exists()) answers.print(answer.append("}\n"));
            answers.flush();
        }
    }
}
