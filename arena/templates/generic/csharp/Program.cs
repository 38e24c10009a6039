// A bot that plays at random. Edit `Choose`; Protocol.cs lists all that it can see.
// To build and run it yourself: dotnet run

static class Program
{
    // Returns an index into turn.Legal, never the move itself. Read JSON as in
    // turn.View.GetProperty("heaps")[0].GetInt32(). `arena check --log` shows what you print.
    static int Choose(Turn turn, Game game)
    {
        return game.Rng.Next(turn.Legal.Count);
    }

    static void Main() => Protocol.Serve(Choose);
}
