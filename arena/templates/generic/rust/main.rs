//! A bot that plays at random. Edit `choose`; protocol.rs lists all that it can see.
//! To build it yourself: rustc --edition=2021 -O -o bot main.rs

mod json;
mod protocol;

use protocol::{Game, Turn};

/// Returns an index into `turn.legal`, never the move itself. Read JSON as in
/// `turn.view.member("heaps").items()[0].read::<i32>()`, or `turn.view.get::<Vec<i32>>("heaps")`.
/// Write your log with `eprintln!`, never `println!`. `arena check --log` shows it.
fn choose(turn: &Turn, game: &mut Game) -> usize {
    game.roll(turn.legal.len())
}

fn main() {
    protocol::serve(choose);
}
