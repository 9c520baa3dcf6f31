//! `report`: writes one offline HTML page.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::check;
use super::reading::Reading;
use super::shared::{Shared, Source};
use crate::output::{escape, page};
use crate::snapshot::{Repo, replace_file};

#[derive(Args)]
pub struct Arguments {
    /// Write the page to this file; without it, the page goes to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Mark as inherited the faults that are already at the merge base with REV
    #[arg(long, value_name = "REV")]
    baseline: Option<String>,
    #[command(flatten)]
    source: Source,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: Arguments, out: &mut dyn Write) -> Result<()> {
    let Arguments {
        output,
        baseline,
        source,
    } = arguments;
    // Nobody wants a page on a terminal.
    let output =
        output.or_else(|| std::io::IsTerminal::is_terminal(&std::io::stdout()).then(|| "assetgate-report.html".into()));
    let arguments = check::Arguments {
        source,
        baseline,
        ..Default::default()
    };
    check::view(
        check::load(repo, shared, &arguments)?,
        shared,
        &arguments,
        |loader, view| {
            let reading = Reading {
                loader,
                subject: &view.outcome.comparison.subject,
                graph: view.outcome.snapshots.graph,
            };
            let proof = reading.prove(&shared.levels(), true)?;
            let Some(path) = output else {
                return page::write(out, view, &proof);
            };
            let mut html = Vec::new();
            page::write(&mut html, view, &proof)?;
            replace_file(&path, &html)?;
            Ok(writeln!(
                out,
                "Wrote {}. Open it in a browser.",
                escape::terminal(&path.to_string_lossy())
            )?)
        },
    )
}
