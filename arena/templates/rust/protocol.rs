//! The referee's messages as plain data, and the loop that answers them. No need to edit this.
#![allow(dead_code)] // most bots read only some of the fields

use crate::json::{FromJson, Json};
use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

/// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
pub type Rank = u8;
pub const JOKER: Rank = 15;

/// Declares structs whose fields are read from the JSON members of the same names.
macro_rules! messages {
    ($($name:ident { $($field:ident: $kind:ty,)* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $(pub $field: $kind,)*
        }

        impl FromJson for $name {
            fn from_json(json: &Json) -> Self {
                $name { $($field: json.get(stringify!($field)),)* }
            }
        }
    )*};
}

messages! {
    Rules {
        decks: usize,
        jokers: bool,
        hand_size: usize,
        draw_to: usize,
        setup: String,
        match_count: String,
        four_burns: String,
        four_through_invisible: bool,
        burn_obeys_max: bool,
        voluntary_pickup: bool,
        descending: bool,
        top_card: String,
        top_card_after_burn: bool,
        play_again: bool,
        jump_in: bool,
        no_special_finish: bool,
        castle_order: bool,
        teams: bool,
        lose_at: usize,
        stall_limit: usize,
        stall_result: String,
        powers: BTreeMap<Rank, String>, // as in {2: "reset", 10: "burn"}
    }

    Player {
        hand_count: usize,
        face_up: Vec<Rank>,
        face_down_count: usize,
    }

    // What the pile asks for: at least `count` cards of a rank from `min` to `max`.
    Need {
        min: Rank,
        max: Rank,
        count: usize,
    }

    Move {
        action: String,     // play, pickup, pass, flip or arrange
        rank: Rank,         // play
        count: usize,       // play
        index: usize,       // flip
        face_up: Vec<Rank>, // arrange
    }

    Event {
        // arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
        action: String,
        seat: Option<usize>, // all but top_card
        rank: Rank,          // play, flip, top_card
        count: usize,        // play, draw
        from: String,        // play: hand or face_up
        fits: bool,          // flip
        cards: Vec<Rank>,    // pickup, burn
        face_up: Vec<Rank>,  // arrange
    }

    Hello {
        protocol: usize,
        seats: usize,
        rules: Rules,
        move_time: f64, // seconds
        game_time: Option<f64>, // seconds for all your moves in a round, if that is limited
    }

    Start {
        seat: usize,
        seed: u64, // for your own dice, so that games repeat
        round: usize,
        scores: Vec<usize>,
        first: usize,
        hand: Vec<Rank>,
        players: Vec<Player>,
    }

    Turn {
        phase: String, // arrange, play, wait, again or jump
        seat: usize,
        hand: Vec<Rank>,
        players: Vec<Player>, // by seat
        pile: Vec<Rank>,      // bottom first
        need: Need,
        draw_count: usize,
        direction: i32,
        descending: bool,
        quiet: usize, // the round stalls when this reaches rules.stall_limit
        legal: Vec<Move>,
        events: Vec<Event>, // since your last message
    }

    End {
        places: Vec<usize>,
        stalled: bool,
        scores: Vec<usize>,
        last: bool,
        events: Vec<Event>,
    }
}

/// What was said before this turn.
#[derive(Clone, Debug, Default)]
pub struct Game {
    pub hello: Hello,
    pub start: Start,        // of this round
    pub history: Vec<Event>, // of this round, this turn's events too
    pub end: Option<End>,    // of the round before
}

/// Answers the referee until its input ends.
pub fn serve(mut choose: impl FnMut(&Turn, &Game) -> usize) {
    let mut game = Game::default();
    for line in io::stdin().lock().lines() {
        let line = line.expect("the referee writes UTF-8");
        let message = Json::new(&line);
        let mut choice = String::new();
        match message.get::<String>("type").as_str() {
            "hello" => game.hello = Hello::from_json(&message),
            "start" => {
                game.start = Start::from_json(&message);
                game.history.clear();
            }
            "turn" => {
                let turn = Turn::from_json(&message);
                game.history.extend_from_slice(&turn.events);
                choice = format!(",\"move\":{}", choose(&turn, &game));
            }
            "end" => game.end = Some(End::from_json(&message)),
            _ => {}
        }
        if let Some(id) = message.get::<Option<u64>>("id") {
            println!("{{\"id\":{id}{choice}}}");
            io::stdout().flush().expect("the referee is listening");
        }
    }
}
