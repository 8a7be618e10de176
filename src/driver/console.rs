//! What a run shows while it goes on: a progress bar on a terminal, or everything with `--verbose`.

use std::{
    io::{self, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use super::{catalog::Catalog, selection::some_of};

pub struct Console {
    bar: ProgressBar,
    verbose: bool,
}

impl Console {
    pub fn new(verbose: bool) -> Self {
        let bar = if verbose { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let console = Self { bar, verbose };
        console.style("{spinner} {elapsed_precise} {wide_msg}");
        if !console.bar.is_hidden() {
            console.bar.enable_steady_tick(Duration::from_millis(200));
        }
        console
    }

    pub fn building(&self, line: &str) {
        self.echo(line);
        self.show(line);
    }

    pub fn testing(&self, total: usize) {
        self.style("{elapsed_precise} [{bar:30}] {pos}/{len} {prefix}{wide_msg}");
        self.bar.set_position(0);
        self.bar.set_length(total as u64);
    }

    pub fn ended(&self, total: usize, red: usize) {
        self.bar.set_length(total as u64);
        self.bar.inc(1);
        if red > 0 {
            self.bar.set_prefix(format!("({red} red) "));
        }
    }

    pub fn show(&self, activity: &str) {
        if !self.bar.is_hidden() {
            self.bar.set_message(activity.replace(char::is_control, " "));
        }
    }

    /// In the bar on a terminal, and as a line in a log.
    pub fn progress(&self, state: &str) {
        if self.bar.is_hidden() { self.say(state) } else { self.show(state) }
    }

    pub fn echo(&self, line: &str) {
        if self.verbose {
            self.say(line);
        }
    }

    /// A reader that has gone must not stop the run, so errors are ignored.
    pub fn say(&self, line: &str) {
        self.bar.suspend(|| writeln!(io::stdout(), "{line}").ok());
    }

    /// Says something of the entries at `positions`, if there are any.
    pub fn note_entries<'p>(
        &self,
        note: &str,
        catalog: &Catalog,
        positions: impl Iterator<Item = &'p usize>,
    ) {
        let names: Vec<_> = positions.map(|&position| catalog.entries[position].test.name.as_str()).collect();
        if !names.is_empty() {
            self.say(&format!("note: {note}: {}", some_of(&names)));
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn style(&self, template: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
    }
}
