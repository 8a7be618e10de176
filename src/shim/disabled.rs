//! A `main` can tell GoogleTest to run the disabled cases too, and no listing shows that.

use anyhow::Result;

use super::{
    catalog::Catalog,
    choice::Choice,
    process::{Outcome, Roster},
    session::Session,
};

/// The entry's cases, with those that its executable does run counted as enabled. `opening` is a
/// process that has run everything, up to its first red case.
pub(super) fn catalog(session: &mut Session, choice: &Choice, opening: Option<&Outcome>) -> Result<Catalog> {
    let catalog = Catalog::new(session.list()?);
    let candidate = session.framework.may_run_disabled().then(|| choice.first_disabled(&catalog));
    let Some(candidate) = candidate.flatten() else { return Ok(catalog) };
    let runs_them = match opening {
        Some(outcome) if ran_disabled(outcome, &catalog) => true,
        Some(outcome) if outcome.red.is_none() && outcome.ending.complete => false,
        _ => {
            let process = session.start_aside(Some(catalog.select(&[candidate], 0)), |_| Roster::open())?;
            let outcome = session.run_to_end(process, false)?;
            // GoogleTest sets nothing up unless it has a case to run.
            let ending = &outcome.ending;
            let has_set_up = ending.broken_prefix.is_some()
                || ending.all_skipped.is_some()
                || !ending.complete && !outcome.never_began();
            has_set_up || ran_disabled(&outcome, &catalog)
        }
    };
    if !runs_them {
        return Ok(catalog);
    }
    let mut listing = catalog.listing;
    listing.iter_mut().for_each(|case| case.disabled = false);
    Ok(Catalog::new(listing))
}

fn ran_disabled(outcome: &Outcome, catalog: &Catalog) -> bool {
    let results = outcome.finished.iter().chain(outcome.red.as_ref().map(|red| &red.result));
    results
        .filter_map(|result| catalog.position(&result.name))
        .any(|position| catalog.listing[position].disabled)
}
