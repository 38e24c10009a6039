// A Palace bot. Edit `Choose`; Protocol.cs lists all that it can see.
// To build and run it yourself: dotnet run

static class Program
{
    // Returns an index into turn.Legal. `arena check --log` shows what you print.
    static int Choose(Turn turn, Game game)
    {
        if (turn.Phase == "arrange") return turn.Legal.Count - 1; // the highest cards go face up

        // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
        var best = -1;
        for (var index = 0; index < turn.Legal.Count; index++)
        {
            var move = turn.Legal[index];
            var special =
                move.Rank == Protocol.Joker || game.Hello.Rules.Powers.ContainsKey(move.Rank);
            if (move.Action != "play" || special) continue;
            if (best < 0 || move.Rank == turn.Legal[best].Rank) best = index;
        }
        return Math.Max(best, 0);
    }

    static void Main() => Protocol.Serve(Choose);
}
