use crate::{
    framework::{Ending, SkipMarker},
    model::{CaseResult, EntryError, Evidence, Verdict},
};

/// What one process showed, up to its first red case.
#[derive(Default)]
pub struct Outcome {
    /// The cases that were not red, in the order they ran.
    pub finished: Vec<CaseResult>,
    pub red: Option<Red>,
    /// A stranger was red, which ended the process.
    pub obstructed: bool,
    /// Strangers included.
    pub cases_run: usize,
    pub error: Option<EntryError>,
    /// Takes the place of `error` when a case may yet be found to blame.
    pub untraced: Option<EntryError>,
    pub timed_out: bool,
    /// The first report of a sanitizer, whichever case caused it.
    pub sanitizer: Option<Evidence>,
    pub ending: Ending,
    /// We ended it for a reason of our own, so its end was not seen.
    pub abandoned: bool,
    pub seconds: f64,
}

pub struct Red {
    pub result: CaseResult,
    /// No case ran before it in its process.
    pub first: bool,
    /// Its output could not be told from that of other cases, and is left out.
    pub mixed: bool,
}

impl Outcome {
    /// It ran everything, and nothing needs another look.
    pub fn is_whole_story(&self) -> bool {
        let ending = &self.ending;
        let untroubled = self.red.is_none() && ending.fault.is_none() && ending.skip_markers.is_empty();
        untroubled
            && self.sanitizer.is_none()
            && ending.complete
            && ending.reported_everything
            && !self.finished.is_empty()
    }

    /// It ended before its framework got to a suite or a case.
    pub fn never_began(&self) -> bool {
        self.cases_run == 0
            && !self.ending.complete
            && !self.ending.untraced
            && self.ending.broken_prefix.is_none()
            && !self.abandoned
    }

    /// Makes `skipped` the cases that printed a skip marker, and returns them. Markers whose case
    /// cannot be told stay in `ending`. Until the `banner` is known, any of them may be part of it.
    pub fn place_skip_markers(&mut self, banner: Option<&[SkipMarker]>) -> Vec<CaseResult> {
        let mut reasons = foldhash::HashMap::default();
        let red = self.red.as_ref().map(|red| red.result.name.as_str());
        let mut markers = std::mem::take(&mut self.ending.skip_markers);
        for line in banner.unwrap_or_default() {
            markers.iter().position(|marker| marker == line).map(|at| markers.remove(at));
        }
        if markers.is_empty() {
            return Vec::new();
        }
        let only_case = self.finished.first().filter(|_| self.cases_run == 1 && banner.is_some());
        let only_case = only_case.map(|case| case.name.clone());
        let ran: foldhash::HashSet<_> =
            self.finished.iter().map(|case| case.name.as_str()).chain(red).collect();
        for marker in markers {
            match marker.case.clone().filter(|case| ran.contains(case.as_str())).or_else(|| only_case.clone())
            {
                Some(case) => drop(reasons.insert(case, marker.reason)),
                None => self.ending.skip_markers.push(marker),
            }
        }
        let mut skipped = Vec::new();
        for case in self.finished.iter_mut().filter(|case| case.verdict == Verdict::Passed) {
            if let Some(reason) = reasons.remove(&case.name) {
                case.verdict = Verdict::Skipped;
                skipped.push(CaseResult {
                    seconds: case.seconds,
                    ..CaseResult::because(&case.name, Verdict::Skipped, reason)
                });
            }
        }
        skipped
    }
}
