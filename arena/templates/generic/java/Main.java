// A bot that plays at random. Edit `choose`; Protocol.java lists all that it can see.
// To build and run it yourself: javac *.java && java Main
public class Main {
    // Returns an index into turn.legal, never the move itself. Read JSON as in
    // turn.view.get("heaps").get(0).integer(). `arena check --log` shows what you print.
    static int choose(Protocol.Turn turn, Protocol.Game game) {
        return game.rng.nextInt(turn.legal.size());
    }

    public static void main(String[] arguments) throws java.io.IOException {
        Protocol.serve(Main::choose);
    }
}
