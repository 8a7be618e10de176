//! The cases whose verdict depends on the variant: what a compiler engineer is looking for.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use super::one_line;
use crate::model::{RunResults, Verdict};

pub(super) fn write(out: &mut dyn Write, results: &RunResults) -> io::Result<()> {
    let variants: BTreeSet<_> =
        results.entries.iter().filter_map(|entry| entry.identity.variant.as_deref()).collect();
    if variants.len() < 2 {
        return Ok(());
    }
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for entry in &results.entries {
        if let Some(column) =
            variants.iter().position(|&variant| entry.identity.variant.as_deref() == Some(variant))
        {
            entries.entry(entry.identity.name_without_variant()).or_default().push((column, entry));
        }
    }

    let mut rows = vec![
        variants
            .iter()
            .copied()
            .map(one_line)
            .map(String::from)
            .chain(["case".to_owned()])
            .collect::<Vec<_>>(),
    ];
    for (entry_name, siblings) in entries {
        let mut cases =
            indexmap::IndexMap::<&str, Vec<Option<Verdict>>, foldhash::fast::RandomState>::default();
        // An entry that did not build or start has no cases, and that is a difference too.
        let mut when_absent = vec![None; variants.len()];
        for (column, entry) in siblings {
            when_absent[column] =
                when_absent[column].or((!entry.errors.is_empty()).then_some(Verdict::NotRun));
            for case in &entry.cases {
                // A plain program's case is named as its entry.
                let name = if case.name == entry.identity.name { "" } else { &case.name };
                cases.entry(name).or_insert_with(|| vec![None; variants.len()])[column] = Some(case.verdict);
            }
        }
        for (name, verdicts) in cases {
            let verdicts = || verdicts.iter().zip(&when_absent).map(|(verdict, absent)| verdict.or(*absent));
            if verdicts().flatten().min() != verdicts().flatten().max() {
                let cells =
                    verdicts().map(|verdict| verdict.map_or("-".to_owned(), |verdict| verdict.to_string()));
                rows.push(
                    cells
                        .chain([one_line(format!("{name} [{entry_name}]").trim_start()).into_owned()])
                        .collect(),
                );
            }
        }
    }
    if rows.len() > 1 {
        writeln!(out, "\nVerdicts that differ between variants:")?;
        write_table(out, &rows)?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len() - 1).map(width).chain([0]).collect();
    for row in rows {
        row.iter().zip(&widths).try_for_each(|(cell, width)| write!(out, "  {cell:width$}"))?;
        writeln!(out)?;
    }
    Ok(())
}
