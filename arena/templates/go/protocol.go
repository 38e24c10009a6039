// The referee's messages as plain data, and the loop that answers them. No need to edit this.

package main

import (
	"encoding/json"
	"os"
)

// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
const Joker = 15

type Rules struct {
	Decks                int            `json:"decks"`
	Jokers               bool           `json:"jokers"`
	HandSize             int            `json:"hand_size"`
	DrawTo               int            `json:"draw_to"`
	Setup                string         `json:"setup"`
	MatchCount           string         `json:"match_count"`
	FourBurns            string         `json:"four_burns"`
	FourThroughInvisible bool           `json:"four_through_invisible"`
	BurnObeysMax         bool           `json:"burn_obeys_max"`
	VoluntaryPickup      bool           `json:"voluntary_pickup"`
	Descending           bool           `json:"descending"`
	TopCard              string         `json:"top_card"`
	TopCardAfterBurn     bool           `json:"top_card_after_burn"`
	PlayAgain            bool           `json:"play_again"`
	JumpIn               bool           `json:"jump_in"`
	NoSpecialFinish      bool           `json:"no_special_finish"`
	CastleOrder          bool           `json:"castle_order"`
	Teams                bool           `json:"teams"`
	LoseAt               int            `json:"lose_at"`
	StallLimit           int            `json:"stall_limit"`
	StallResult          string         `json:"stall_result"`
	Powers               map[int]string `json:"powers"` // by rank, as in {2: "reset"}
}

type Player struct {
	HandCount     int   `json:"hand_count"`
	FaceUp        []int `json:"face_up"`
	FaceDownCount int   `json:"face_down_count"`
}

// Need is what the pile asks for: at least Count cards of a rank from Min to Max.
type Need struct {
	Min   int `json:"min"`
	Max   int `json:"max"`
	Count int `json:"count"`
}

type Move struct {
	Action string `json:"action"`  // play, pickup, pass, flip or arrange
	Rank   int    `json:"rank"`    // play
	Count  int    `json:"count"`   // play
	Index  int    `json:"index"`   // flip
	FaceUp []int  `json:"face_up"` // arrange
}

type Event struct {
	// arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
	Action string `json:"action"`
	Seat   int    `json:"seat"`    // -1 for top_card
	Rank   int    `json:"rank"`    // play, flip, top_card
	Count  int    `json:"count"`   // play, draw
	From   string `json:"from"`    // play: hand or face_up
	Fits   bool   `json:"fits"`    // flip
	Cards  []int  `json:"cards"`   // pickup, burn
	FaceUp []int  `json:"face_up"` // arrange
}

func (event *Event) UnmarshalJSON(data []byte) error {
	type plainEvent Event
	event.Seat = -1
	parse(data, (*plainEvent)(event))
	return nil
}

type Hello struct {
	Protocol int     `json:"protocol"`
	Seats    int     `json:"seats"`
	Rules    Rules   `json:"rules"`
	MoveTime float64 `json:"move_time"` // seconds
	GameTime float64 `json:"game_time"` // seconds for all your moves in a round, or 0 for no limit
}

type Start struct {
	Seat    int      `json:"seat"`
	Seed    int64    `json:"seed"` // for your own dice, so that games repeat
	Round   int      `json:"round"`
	Scores  []int    `json:"scores"`
	First   int      `json:"first"`
	Hand    []int    `json:"hand"`
	Players []Player `json:"players"`
}

type Turn struct {
	Phase      string   `json:"phase"` // arrange, play, wait, again or jump
	Seat       int      `json:"seat"`
	Hand       []int    `json:"hand"`
	Players    []Player `json:"players"` // by seat
	Pile       []int    `json:"pile"`    // bottom first
	Need       Need     `json:"need"`
	DrawCount  int      `json:"draw_count"`
	Direction  int      `json:"direction"`
	Descending bool     `json:"descending"`
	Quiet      int      `json:"quiet"` // the round stalls when this reaches StallLimit
	Legal      []Move   `json:"legal"`
	Events     []Event  `json:"events"` // since your last message
}

type End struct {
	Places  []int   `json:"places"`
	Stalled bool    `json:"stalled"`
	Scores  []int   `json:"scores"`
	Last    bool    `json:"last"`
	Events  []Event `json:"events"`
}

// Game is what was said before this turn.
type Game struct {
	Hello   Hello
	Start   Start   // of this round
	History []Event // of this round, this turn's events too
	End     *End    // of the round before, or nil
}

// parse fills in the fields that it can. One of an unexpected type is left empty.
func parse(data []byte, into any) {
	_ = json.Unmarshal(data, into)
}

// serve answers the referee until its input ends.
func serve(choose func(*Turn, *Game) int) {
	messages, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a stray print must not reach the referee
	var game Game
	for {
		var message json.RawMessage
		if messages.Decode(&message) != nil {
			return
		}
		var head struct {
			Type string `json:"type"`
			ID   *int   `json:"id"`
		}
		parse(message, &head)
		answer := map[string]any{"id": head.ID}
		switch head.Type {
		case "hello":
			parse(message, &game.Hello)
		case "start":
			game.Start, game.History = Start{}, nil
			parse(message, &game.Start)
		case "turn":
			var turn Turn
			parse(message, &turn)
			game.History = append(game.History, turn.Events...)
			answer["move"] = choose(&turn, &game)
		case "end":
			game.End = &End{}
			parse(message, game.End)
		}
		if head.ID != nil && answers.Encode(answer) != nil {
			return
		}
	}
}
