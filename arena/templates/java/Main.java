// A Palace bot. Edit `choose`; Protocol.java lists all that it can see.
// To build and run it yourself: javac *.java && java Main
import java.io.IOException;

public class Main {
    /** Returns an index into turn.legal. `arena check --log` shows what you print. */
    static int choose(Protocol.Turn turn, Protocol.Game game) {
        if (turn.phase.equals("arrange")) {
            return turn.legal.size() - 1; // the highest cards go face up
        }

        // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
        int best = -1;
        for (int index = 0; index < turn.legal.size(); index++) {
            Protocol.Move move = turn.legal.get(index);
            boolean special =
                    move.rank == Protocol.JOKER || game.hello.rules.powers.containsKey(move.rank);
            if (!move.action.equals("play") || special) continue;
            if (best < 0 || move.rank == turn.legal.get(best).rank) best = index;
        }
        return Math.max(best, 0);
    }

    public static void main(String[] arguments) throws IOException {
        Protocol.serve(Main::choose);
    }
}
