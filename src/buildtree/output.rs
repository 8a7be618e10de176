//! The console of `ctest --verbose`: its only report that arrives while the tests run. CTest puts a
//! test's number before each line that the test prints, so no test can fake a result.

/// How CTest judged a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    Disabled,
    Timeout,
    Exception,
    NotRun,
}

#[derive(Debug, PartialEq)]
pub struct Ending<'a> {
    pub number: usize,
    /// How many tests this run of CTest has, fixtures included.
    pub total: usize,
    /// The test's name, CTest's judgement and the time.
    rest: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Start { number: usize, name: &'a str },
    Output { number: usize, text: &'a str },
    End(Ending<'a>),
    Other,
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Self {
        let output = || {
            let (number, text) = numbered(line)?;
            Some(Self::Output { number, text })
        };
        let start = || {
            let (number, name) = numbered(line.trim_start().strip_prefix("Start ")?.trim_start())?;
            Some(Self::Start { number, name })
        };
        let end = || {
            let (progress, rest) = line.trim_start().split_once(" Test ")?;
            let total = progress.split_once('/')?.1.parse().ok()?;
            let (number, rest) = numbered(rest.trim_start().strip_prefix('#')?)?;
            Some(Self::End(Ending { number, total, rest }))
        };
        output().or_else(start).or_else(end).unwrap_or(Self::Other)
    }
}

fn numbered(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest.strip_prefix(": ")?))
}

impl Ending<'_> {
    /// The outcome and CTest's words for it. The name is needed because it may hold any text.
    pub fn outcome(&self, name: &str) -> Option<(Outcome, &str)> {
        let judgement = self.rest.strip_prefix(name)?.trim_start_matches([' ', '.']);
        let judgement = split_time(judgement).map_or(judgement, |(words, _)| words);
        let outcomes = [
            ("Passed", Outcome::Passed),
            ("***Failed", Outcome::Failed),
            ("***Skipped", Outcome::Skipped),
            ("***Not Run (Disabled)", Outcome::Disabled),
            ("***Not Run", Outcome::NotRun),
            ("***Timeout", Outcome::Timeout),
            ("***Exception:", Outcome::Exception),
        ];
        let known =
            outcomes.iter().find_map(|&(words, outcome)| Some((outcome, judgement.strip_prefix(words)?)));
        // CTest names a signal that it has no word for before its judgement.
        let signal = || Some((Outcome::Exception, judgement.split_once("***Exception:")?.0));
        // On Windows that is a number, which ends the line.
        let code = || exception_code(judgement).map(|_| (Outcome::Exception, judgement));
        known.or_else(signal).or_else(code).map(|(outcome, detail)| (outcome, detail.trim()))
    }

    /// Absent when a pattern in CTest's reason breaks the line.
    pub fn seconds(&self) -> Option<f64> {
        split_time(self.rest).map(|(_, seconds)| seconds)
    }
}

/// Whether CTest's words for an exception name a signal that is used to stop whole jobs.
pub fn names_stop(detail: &str) -> bool {
    ["Interrupt", "SIGHUP", "Subprocess terminated", "Subprocess killed"].contains(&detail)
}

/// The Windows exception in CTest's words for an outcome.
pub fn exception_code(detail: &str) -> Option<i32> {
    u32::from_str_radix(detail.trim().strip_prefix("Exit code 0x")?, 16).ok().map(|code| code as i32)
}

fn split_time(text: &str) -> Option<(&str, f64)> {
    let text = text.strip_suffix(" sec")?;
    let words = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    Some((words, text[words.len()..].parse().ok()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn judge(line: &str, name: &str) -> Option<(Outcome, String)> {
        let Line::End(ending) = Line::parse(line) else { return None };
        ending.outcome(name).map(|(outcome, detail)| (outcome, detail.to_owned()))
    }

    #[test]
    fn reads_signals_and_broken_lines() {
        let aborted = " 4/17 Test  #4: ab ......Subprocess aborted***Exception:   0.00 sec";
        assert_eq!(judge(aborted, "ab"), Some((Outcome::Exception, "Subprocess aborted".into())));
        let numbered = judge("4/4 Test #4: e ......Exit code 0xc0000409", "e").unwrap();
        assert_eq!(
            (numbered.0, exception_code(&numbered.1)),
            (Outcome::Exception, Some(0xC000_0409_u32 as i32))
        );
        let unmatched = "2/7 Test #2: re ...***Failed  Required regular expression not found. Regex=[zz";
        assert_eq!(judge(unmatched, "re").unwrap().0, Outcome::Failed);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn neither_a_name_nor_output_fakes_a_pass(text in "(Passed|\\.| |1/1 Test #1: |\\*\\*\\*|0.01 sec|\\PC){1,12}") {
            let failed = judge(&format!("1/1 Test #1: {text} ...***Failed    0.01 sec"), &text);
            prop_assert_eq!(failed, Some((Outcome::Failed, String::new())));
            let output = format!("7: {text}");
            prop_assert_eq!(Line::parse(&output), Line::Output { number: 7, text: &text });
        }
    }
}
