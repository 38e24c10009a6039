//! The referee's messages, and the loop that answers them. No need to edit this.
#![allow(dead_code)] // most bots read only some of the fields

use crate::json::Json;
use std::io::{self, BufRead};

pub struct Turn<'a> {
    pub seat: usize,
    pub view: Json<'a>, // all that this seat may know
    pub legal: Vec<Json<'a>>,
}

pub struct Game<'a> {
    pub hello: Json<'a>, // has game, seats, rules and move_time
    pub end: Json<'a>,   // of the game before, if there was one; has places
    dice: &'a mut u64,
}

impl Game<'_> {
    /// A random number from 0 to `count - 1`. Seeded at each start, so that games repeat.
    pub fn roll(&mut self, count: usize) -> usize {
        *self.dice = *self.dice * 48271 % 2147483647;
        *self.dice as usize % count
    }
}

pub fn serve(mut choose: impl FnMut(&Turn, &mut Game) -> usize) {
    let (mut hello, mut end, mut dice) = (String::new(), String::new(), 1);
    for line in io::stdin().lock().lines() {
        let line = line.expect("the referee writes UTF-8");
        let message = Json::new(&line);
        let mut choice = String::new();
        match message.get::<String>("type").as_str() {
            "hello" => hello = line.clone(),
            "start" => dice = message.get::<u64>("seed") % 2147483646 + 1,
            "end" => end = line.clone(),
            "turn" => {
                let (view, legal) = (message.member("view"), message.member("legal").items());
                let seat = message.get("seat");
                let (hello, end, dice) = (Json::new(&hello), Json::new(&end), &mut dice);
                let index = choose(&Turn { seat, view, legal }, &mut Game { hello, end, dice });
                choice = format!(",\"move\":{index}");
            }
            _ => {}
        }
        if let Some(id) = message.get::<Option<u64>>("id") {
            println!("{{\"id\":{id}{choice}}}"); // which flushes, at the end of a line
        }
    }
}
