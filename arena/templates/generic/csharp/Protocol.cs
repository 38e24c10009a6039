// The referee's messages, and the loop that answers them. No need to edit this.
using System.Text.Json;

sealed class Turn
{
    public int Seat;
    public JsonElement View; // all that this seat may know
    public List<JsonElement> Legal = new();
}

sealed class Game
{
    public JsonElement Hello; // has game, seats, rules and move_time
    public JsonElement? End; // of the game before; has places
    public Random Rng = new(); // seeded at each start, so that games repeat
}

static class Protocol
{
    public static void Serve(Func<Turn, Game, int> choose)
    {
        var answers = Console.Out; // which flushes by itself
        Console.SetOut(Console.Error); // a stray print must not reach the referee
        var input = new StreamReader(Console.OpenStandardInput()); // UTF-8, on any machine
        var game = new Game();
        while (input.ReadLine() is string line)
        {
            if (line.Trim() == "") continue;
            var message = JsonDocument.Parse(line, new() { MaxDepth = 10_000 }).RootElement;
            var (type, move) = (message.GetProperty("type").GetString(), "");
            if (type == "hello") game.Hello = message;
            if (type == "start") game.Rng = new Random(message.GetProperty("seed").GetInt32());
            if (type == "end") game.End = message;
            if (type == "turn")
            {
                var turn = new Turn { Seat = message.GetProperty("seat").GetInt32() };
                turn.View = message.GetProperty("view");
                turn.Legal.AddRange(message.GetProperty("legal").EnumerateArray());
                move = $",\"move\":{choose(turn, game)}";
            }
            if (message.TryGetProperty("id", out var id))
                answers.WriteLine("{\"id\":" + id + move + "}");
        }
    }
}
