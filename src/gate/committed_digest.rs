//! Reads a committed report's digest as a fact, so that a warm run need not inflate the report.

use anyhow::Result;
use serde::Deserialize;

use crate::load::Loader;
use crate::readers::Format;
use crate::store::{File, facts};

facts! {
    Digest { digest },
}

#[derive(Deserialize)]
struct Report {
    digest: String,
}

static REPORT: Format = Format::new("report", |bytes, out| {
    if let Ok(Report { digest }) = serde_json::from_slice(bytes) {
        out.facts.push(
            0,
            Found::Digest {
                digest: digest.as_bytes(),
            },
        );
    }
    Ok(())
});

pub fn committed_digest(loader: &mut Loader, report: File) -> Result<Option<String>> {
    let record = loader.record_of(report, &REPORT)?;
    Ok(loader
        .store
        .facts(record)
        .next()
        .map(|Fact::Digest { digest }| loader.store.names.text(digest).to_string()))
}
