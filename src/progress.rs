//! A bar that shows itself on a terminal once work has taken a second.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

pub struct Progress {
    bar: Option<ProgressBar>,
    started: Instant,
}

impl Progress {
    pub fn new(work: &'static str, files: usize) -> Self {
        let bar = (files > 1 && std::io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
            ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden())
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_message(work)
                .with_finish(ProgressFinish::AndClear)
        });
        Self {
            bar,
            started: Instant::now(),
        }
    }

    pub fn add_files(&self, files: usize) {
        self.bar.iter().for_each(|bar| bar.inc_length(files as u64));
    }

    pub fn advance(&self, files: usize) {
        let Some(bar) = &self.bar else { return };
        bar.inc(files as u64);
        if bar.is_hidden() && self.started.elapsed() > Duration::from_secs(1) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
