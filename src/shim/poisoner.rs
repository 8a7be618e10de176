//! Finds the case that makes a later one fail.

/// The latest of `before` that `fails_after` needs, found by dropping cases from the front: every
/// framework can select such a run of cases cheaply. `fails_after` gives `None` when time is up.
pub(super) fn search<E>(
    before: &[usize],
    mut fails_after: impl FnMut(&[usize]) -> Result<Option<bool>, E>,
) -> Result<Finding, E> {
    match fails_after(before)? {
        Some(true) if !before.is_empty() => {}
        Some(_) => return Ok(Finding::NotAgain),
        None => return Ok(Finding::Among(before.to_vec())),
    }
    // It fails after `before[failing..]`, and passes after `before[passing..]`.
    let (mut failing, mut passing) = (0, before.len());
    while passing - failing > 1 {
        let middle = failing.midpoint(passing);
        match fails_after(&before[middle..])? {
            Some(true) => failing = middle,
            Some(false) => passing = middle,
            None => return Ok(Finding::Among(before[failing..passing].to_vec())),
        }
    }
    Ok(Finding::Poisoner(before[failing]))
}

#[derive(Debug, PartialEq)]
pub(super) enum Finding {
    Poisoner(usize),
    /// The search ran out of time with these left.
    Among(Vec<usize>),
    /// It passed after the same cases, so they are not the cause.
    NotAgain,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_any_poisoner_in_logarithmic_tries() {
        let before: Vec<_> = (0..100).collect();
        for poisoner in 0..100 {
            let mut tries = 0;
            let found = search::<()>(&before, |cases| {
                tries += 1;
                Ok(Some(cases.contains(&poisoner)))
            });
            assert_eq!(found, Ok(Finding::Poisoner(poisoner)));
            assert!(tries <= 8);
        }
    }

    #[test]
    fn blames_nobody_without_proof() {
        assert_eq!(search::<()>(&[1, 2], |_| Ok(Some(false))), Ok(Finding::NotAgain));
        let mut answers = [Some(true), Some(true), None].into_iter();
        assert_eq!(
            search::<()>(&[1, 2, 3, 4], |_| Ok(answers.next().flatten())),
            Ok(Finding::Among(vec![3, 4]))
        );
    }
}
