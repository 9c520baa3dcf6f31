//! Why assets are only possibly unused, in words.

use bstr::ByteSlice;

use super::advice::fetch_command;
use super::{escape, size_text};
use crate::cleanup::{BlindSpot, Clue, Clues, Ground, Hold, Obstruction, Proof, Weight};
use crate::graph::{AssetId, Graph};
use crate::readers::reader_of;
use crate::store::Note;
use crate::text::count;

pub fn weight_text(weight: Weight) -> String {
    format!("{}, {}", count(weight.assets, "asset"), size_text(weight.bytes))
}

fn place(hold: &Hold) -> String {
    match hold.line {
        0 => hold.path.to_string(),
        line => format!("{}:{line}", hold.path),
    }
}

/// What follows "kept by".
fn hold_text(proof: &Proof, hold: &Hold) -> String {
    match &hold.ground {
        Ground::Kind(what) => format!("being {what}"),
        Ground::Reference => format!("a reference in {}, which is never deleted", place(hold)),
        Ground::Guess { kind, text } if text.is_empty() => format!("the {kind} in {}", place(hold)),
        Ground::Guess { kind, text } => format!("the {kind} {text} in {}", place(hold)),
        Ground::Name(name) => format!("the name {name} in {}", place(hold)),
        Ground::Link => format!("the link {}", hold.path),
        Ground::OutOfSight(spot) => {
            format!(
                "what is out of sight: {}",
                blind_spot_text(proof.graph, &proof.blind_spots[*spot]).0
            )
        }
    }
}

/// What keeps one possible asset. It follows "kept by".
pub fn reason(proof: &Proof, clues: &Clues, asset: AssetId) -> String {
    let Some((hold, through)) = clues.reason(asset) else {
        return String::new();
    };
    match hold.ground {
        _ if through == asset => hold_text(proof, hold),
        Ground::Kind(what) => format!("{}, which is {what}", proof.graph.id(through)),
        _ => format!("{}, through {}", hold_text(proof, hold), proof.graph.id(through)),
    }
}

/// What follows "kept by", for all that a clue keeps.
pub fn clue_text(proof: &Proof, clue: &Clue) -> String {
    let first = clue.holds[0];
    let text = match first.ground {
        Ground::Reference => format!("references in {}, which is never deleted", first.path),
        _ if clue.is_list => format!("names in {}", first.path),
        _ => hold_text(proof, first),
    };
    match clue.holds.len() - 1 {
        0 => text,
        1 => format!("{text} and in {}", place(clue.holds[1])),
        others => format!("{text} and in {others} more files"),
    }
}

/// The same, with the file and the line and without the names that stand there.
pub fn cause_text(proof: &Proof, clue: &Clue) -> String {
    match clue.holds[0].ground {
        Ground::Name(_) | Ground::Guess { .. } if clue.is_list => {
            format!("names in {} and on other lines", place(clue.holds[0]))
        }
        Ground::Name(_) | Ground::Guess { .. } => format!("a name in {}", place(clue.holds[0])),
        _ => clue_text(proof, clue),
    }
}

/// What one row under a clue adds to the clue's own words.
pub fn detail(proof: &Proof, clues: &Clues, clue: &Clue, asset: AssetId) -> String {
    match clues.reason(asset) {
        Some((_, through)) if through != asset => format!("  (through {})", proof.graph.id(through)),
        Some((hold, _)) if hold.line > 0 && (clue.is_list || hold.ground == Ground::Reference) => {
            format!("  (line {})", hold.line)
        }
        _ => String::new(),
    }
}

/// What is wrong, and the next step.
pub fn blind_spot_text(graph: &Graph, spot: &BlindSpot) -> (String, String) {
    let first = &spot.paths[0];
    let these = match spot.paths.len() {
        1 => first.to_string(),
        all => format!("{first} and {} more", all - 1),
    };
    let fetch = |note| {
        let command = fetch_command(note, spot.paths.iter().map(|path| path.as_bstr()));
        format!("Fetch what is needed: {}", command.unwrap_or_default())
    };
    let update_submodules = "Run: git submodule update --init --recursive".to_owned();

    match spot.obstruction {
        Obstruction::NoStart(project) => {
            let project = &graph.inventory.projects[project as usize];
            let (lack, remedy) = reader_of(project)
                .map(|reader| reader.conventions().no_start)
                .unwrap_or_default();
            let place = if first.is_empty() {
                String::new()
            } else {
                format!(" in {first}")
            };
            (
                format!(
                    "the {} project{place} {lack}, so all of it would look unused",
                    project.engine
                ),
                format!("{remedy}, or list what the game starts from under `roots` in the config."),
            )
        }
        Obstruction::Unparsed(cause) => (
            format!("{these} cannot be read"),
            format!("The cause: {}", graph.text(cause)),
        ),
        Obstruction::NotInLfsStore => (
            format!("the content of {these} is in Git LFS and not here"),
            fetch(Note::NotInLfsStore),
        ),
        Obstruction::NotInClone => (
            format!("the content of {these} is not in this clone"),
            fetch(Note::Absent),
        ),
        Obstruction::PointerOnDisk => (
            format!("the content of {these} is in Git LFS and not here"),
            format!(
                "Fetch what is needed: git -C {} lfs pull",
                escape::shell(&[b"./", crate::paths::folder(first)].concat())
            ),
        ),
        Obstruction::SubmoduleNotCheckedOut => (format!("the submodule {these} is not checked out"), update_submodules),
        Obstruction::SubmoduleAtAnotherCommit => (
            format!("the submodule {these} is at another commit than the one that is staged"),
            update_submodules,
        ),
        Obstruction::NeedsCheckout => (
            format!("what lies in {these} is no part of the commit"),
            "Run this in a checkout, without `--rev`.".into(),
        ),
        Obstruction::Unreadable => (
            format!("{these} cannot be opened"),
            "Check its permissions or, if it is a link, put its target in place.".into(),
        ),
    }
}
