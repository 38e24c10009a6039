// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
using System.Collections;
using System.Reflection;
using System.Text.Json;

#pragma warning disable CS0649 // Protocol.Read fills the fields in

sealed class Rules
{
    public int Decks;
    public bool Jokers;
    public int HandSize;
    public int DrawTo;
    public string Setup = "";
    public string MatchCount = "";
    public string FourBurns = "";
    public bool FourThroughInvisible;
    public bool BurnObeysMax;
    public bool VoluntaryPickup;
    public bool Descending;
    public string TopCard = "";
    public bool TopCardAfterBurn;
    public bool PlayAgain;
    public bool JumpIn;
    public bool NoSpecialFinish;
    public bool CastleOrder;
    public bool Teams;
    public int LoseAt;
    public int StallLimit;
    public string StallResult = "";
    public Dictionary<int, string> Powers = new(); // by rank, as in {2: "reset", 10: "burn"}
}

sealed class Player
{
    public int HandCount;
    public List<int> FaceUp = new();
    public int FaceDownCount;
}

// What the pile asks for: at least `count` cards of a rank from `min` to `max`.
sealed class Need
{
    public int Min;
    public int Max;
    public int Count;
}

sealed class Move
{
    public string Action = ""; // play, pickup, pass, flip or arrange
    public int Rank; // play
    public int Count; // play
    public int Index; // flip
    public List<int> FaceUp = new(); // arrange
}

// The action is arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit.
sealed class Event
{
    public string Action = "";
    public int Seat = -1; // -1 for top_card
    public int Rank; // play, flip, top_card
    public int Count; // play, draw
    public string From = ""; // play: hand or face_up
    public bool Fits; // flip
    public List<int> Cards = new(); // pickup, burn
    public List<int> FaceUp = new(); // arrange
}

sealed class Hello
{
    public int Protocol;
    public int Seats;
    public Rules Rules = new();
    public double MoveTime; // seconds
    public double? GameTime; // seconds for a whole round, or null
}

sealed class Start
{
    public int Seat;
    public int Seed; // for your own dice, so that games repeat
    public int Round;
    public List<int> Scores = new();
    public int First;
    public List<int> Hand = new();
    public List<Player> Players = new();
}

sealed class Turn
{
    public string Phase = ""; // arrange, play, wait, again or jump
    public int Seat;
    public List<int> Hand = new();
    public List<Player> Players = new(); // by seat
    public List<int> Pile = new(); // bottom first
    public Need Need = new();
    public int DrawCount;
    public int Direction;
    public bool Descending;
    public int Quiet; // the round stalls when this reaches the stall limit
    public List<Move> Legal = new();
    public List<Event> Events = new(); // since your last message
}

sealed class End
{
    public List<int> Places = new();
    public bool Stalled;
    public List<int> Scores = new();
    public bool Last;
    public List<Event> Events = new();
}

// What was said before this turn.
sealed class Game
{
    public Hello Hello = new();
    public Start Start = new(); // of this round
    public List<Event> History = new(); // of this round, this turn's events too
    public End? End; // of the round before
}

static class Protocol
{
    public const int Joker = 15;

    // Answers the referee until its input ends.
    public static void Serve(Func<Turn, Game, int> choose)
    {
        var answers = Console.Out;
        Console.SetOut(Console.Error); // a stray print must not reach the referee
        var game = new Game();
        while (Console.ReadLine() is string line)
        {
            if (line.Trim() == "") continue;
            using var document = JsonDocument.Parse(line);
            var message = document.RootElement;
            var move = "";
            switch (message.GetProperty("type").GetString())
            {
                case "hello":
                    game.Hello = Read<Hello>(message);
                    break;
                case "start":
                    game.Start = Read<Start>(message);
                    game.History.Clear();
                    break;
                case "turn":
                    var turn = Read<Turn>(message);
                    game.History.AddRange(turn.Events);
                    move = $",\"move\":{choose(turn, game)}";
                    break;
                case "end":
                    game.End = Read<End>(message);
                    break;
            }
            if (message.TryGetProperty("id", out var id))
            {
                answers.WriteLine("{\"id\":" + id + move + "}");
                answers.Flush();
            }
        }
    }

    static T Read<T>(JsonElement json) => (T)Read(json, typeof(T))!;

    // Null if the JSON holds another type. JsonSerializer would throw, and is slow to start.
    static object? Read(JsonElement json, Type type) => json.ValueKind switch
    {
        JsonValueKind.String when type == typeof(string) => json.GetString(),
        JsonValueKind.Number when type == typeof(int) => (int)json.GetDouble(),
        JsonValueKind.Number when type == typeof(double) || type == typeof(double?) =>
            json.GetDouble(),
        JsonValueKind.True or JsonValueKind.False when type == typeof(bool) => json.GetBoolean(),
        JsonValueKind.Array when typeof(IList).IsAssignableFrom(type) => ReadList(json, type),
        JsonValueKind.Object when type == typeof(Dictionary<int, string>) =>
            json.EnumerateObject().ToDictionary(one => int.Parse(one.Name), one => $"{one.Value}"),
        JsonValueKind.Object when type.Assembly == typeof(Turn).Assembly => ReadFields(json, type),
        _ => null,
    };

    static IList ReadList(JsonElement json, Type type)
    {
        var list = (IList)Activator.CreateInstance(type)!;
        foreach (var item in json.EnumerateArray())
        {
            if (Read(item, type.GenericTypeArguments[0]) is object value) list.Add(value);
        }
        return list;
    }

    // "face_up" goes into FaceUp. A member that has no field is ignored.
    static object ReadFields(JsonElement json, Type type)
    {
        var result = Activator.CreateInstance(type)!;
        foreach (var member in json.EnumerateObject())
        {
            var field = type.GetField(member.Name.Replace("_", ""), AnyCase);
            if (field != null && Read(member.Value, field.FieldType) is object value)
            {
                field.SetValue(result, value);
            }
        }
        return result;
    }

    const BindingFlags AnyCase =
        BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase;
}
