//! A Palace bot. Edit `choose`; protocol.rs lists all that it can see.
//! To build it yourself: rustc --edition=2021 -O -o bot main.rs

mod json;
mod protocol;

use protocol::{Game, Turn, JOKER};

/// Returns an index into `turn.legal`. Write your log with `eprintln!`, never `println!`.
/// `arena check --log` shows it.
fn choose(turn: &Turn, game: &Game) -> usize {
    if turn.phase == "arrange" {
        return turn.legal.len() - 1; // the highest cards go face up
    }

    // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
    let mut best = None;
    for (index, play) in turn.legal.iter().enumerate() {
        let special = play.rank == JOKER || game.hello.rules.powers.contains_key(&play.rank);
        if play.action == "play" && !special && play.rank == turn.legal[best.unwrap_or(index)].rank
        {
            best = Some(index);
        }
    }
    best.unwrap_or(0)
}

fn main() {
    protocol::serve(choose);
}
