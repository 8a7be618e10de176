//! The GPU driver leaves old ROCm DLLs in System32, which beats `PATH`. Only the executable's own
//! directory beats System32, so the installation's DLLs are copied there.

mod compare;
mod ledger;

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use self::ledger::{Ledger, Listing, Source};
use super::root::is_installation_bin;
use crate::{model::safe_label, os};

const SHADOWED: [&str; 4] = ["amd_comgr*", "amdhip64*", "hiprtc*", "rocm_kpack*"];
const LOCK: &str = ".hth-staged.lock";
/// Starts the names of copies that are unfinished, or replaced and still loaded.
const SCRAP: &str = ".hth-scrap-";

/// Files to keep up to date in one directory.
pub struct Staging {
    bin: PathBuf,
    files: Vec<PathBuf>,
    directory: PathBuf,
    /// As it was before any lock.
    ledger: Ledger,
    listing: Option<Listing>,
}

impl Staging {
    /// The DLLs of `bin` that a driver may shadow, and those that match `more`.
    pub fn new(bin: &Path, more: &[String], directory: &Path) -> Result<Self> {
        let patterns = SHADOWED.into_iter().chain(more.iter().map(String::as_str));
        let patterns: Vec<_> = patterns.map(str::to_lowercase).collect();
        let (ledger, source) = (Ledger::read(directory), Source::of(bin).ok());
        let files = match source.as_ref().and_then(|source| ledger.files_of(source, &patterns)) {
            Some(files) => files,
            None => {
                dlls_matching(bin, &patterns).with_context(|| format!("cannot read {}", bin.display()))?
            }
        };
        let listing = source.map(|bin| Listing { bin, patterns, files: files.clone() });
        Ok(Self { bin: bin.into(), files, directory: directory.into(), ledger, listing })
    }

    /// Where a variant's executables go when `directory` is not theirs alone.
    pub fn directory_apart(directory: &Path, variant: Option<&str>) -> PathBuf {
        directory.join(format!("hth-{}", safe_label(variant.unwrap_or("staged"))))
    }

    /// For an executable that runs apart: itself, and those of its neighbours that `PATH` cannot supply.
    pub fn add_executable(&mut self, executable: &Path) -> io::Result<()> {
        let neighbours = dlls_in(executable.parent().unwrap_or(executable), |name| {
            is_in_system(name) && !self.bin.join(name).exists()
        })?;
        self.files.extend(neighbours.into_iter().chain([executable.into()]));
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.is_up_to_date() || self.is_in_place()
    }

    /// The directory is the installation's own.
    pub fn is_in_place(&self) -> bool {
        self.directory.canonicalize().is_ok_and(|directory| Some(directory) == self.bin.canonicalize().ok())
    }

    /// Whether `PATH` would supply the same DLLs, were nothing staged.
    pub fn is_needless(&self) -> bool {
        self.files.iter().all(|file| match self.copy_of(file) {
            copy if copy.exists() => is_copy_of(&copy, file),
            _ => !is_in_system(&name_of(file)),
        })
    }

    /// Returns a line for each change.
    pub fn run(&self) -> Result<Vec<String>> {
        if self.is_done() {
            return Ok(Vec::new());
        }
        let directory = self.directory.display();
        ensure!(
            !is_installation_bin(&self.directory),
            "{directory} is another ROCm installation's, and is left alone"
        );
        let lock = fs::create_dir_all(&self.directory)
            .and_then(|()| {
                File::options().write(true).create(true).truncate(false).open(self.directory.join(LOCK))
            })
            .and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.with_context(|| format!("cannot stage DLLs in {directory}"))?;

        let (mut ledger, mut changes) = (Ledger::read(&self.directory), Vec::new());
        self.sweep();
        let mut files = self.files.clone();
        for name in self.strays(&ledger) {
            let file = self.bin.join(&name);
            if file.exists() {
                files.push(file);
            } else {
                let copy = self.directory.join(&name);
                if ledger.is_untouched(&copy) {
                    self.take_away(&copy).with_context(|| format!("cannot remove {}", copy.display()))?;
                    changes.push(format!(
                        "removed {}, which {} does not have",
                        copy.display(),
                        self.bin.display()
                    ));
                }
                ledger.forget(&name);
            }
        }
        for file in &files {
            let cannot = || format!("cannot stage {} in {directory}", file.display());
            changes.extend(self.update(file, &mut ledger).with_context(cannot)?);
        }
        ledger.listing.clone_from(&self.listing);
        ledger.write(&self.directory).with_context(|| format!("cannot stage DLLs in {directory}"))?;
        Ok(changes)
    }

    fn is_up_to_date(&self) -> bool {
        let ledger = &self.ledger;
        let strays = self.strays(ledger).into_iter().map(|name| self.bin.join(name));
        self.files.iter().cloned().chain(strays).all(|file| ledger.vouches_for(&self.copy_of(&file), &file))
    }

    /// The DLLs of an installation that were staged earlier, by another list or from another one.
    fn strays(&self, ledger: &Ledger) -> Vec<String> {
        let own = self.directory.parent();
        let copies = ledger.copies().filter(|(_, source)| source.parent() != own || own == Some(&self.bin));
        let names = copies.map(|(name, _)| name).filter(|name| name.ends_with(".dll"));
        names.filter(|name| self.files.iter().all(|file| name_of(file) != *name)).map(Into::into).collect()
    }

    fn copy_of(&self, file: &Path) -> PathBuf {
        self.directory.join(file.file_name().unwrap_or_default())
    }

    fn update(&self, file: &Path, ledger: &mut Ledger) -> io::Result<Option<String>> {
        let copy = self.copy_of(file);
        if ledger.vouches_for(&copy, file) {
            return Ok(None);
        }
        let before = Source::of(file)?;
        let difference = compare::difference(&copy, file)?;
        if difference.is_some() {
            self.replace(&copy, file)?;
        }
        ledger.note(&copy, before)?;
        Ok(difference.map(|how| format!("staged {} in {} ({how})", file.display(), self.directory.display())))
    }

    /// Nothing ever sees a part of the file.
    fn replace(&self, copy: &Path, file: &Path) -> io::Result<()> {
        let mut fresh = tempfile::Builder::new().prefix(SCRAP).tempfile_in(&self.directory)?;
        io::copy(&mut File::open(file)?, fresh.as_file_mut())?;
        fresh.as_file().sync_all()?;
        match fresh.into_temp_path().persist(copy) {
            Err(refused) if copy.exists() => {
                self.take_away(copy).and_then(|()| Ok(refused.path.persist(copy)?))
            }
            other => Ok(other?),
        }
    }

    /// A loaded DLL can be neither deleted nor replaced, but it can be renamed.
    fn take_away(&self, copy: &Path) -> io::Result<()> {
        let aside = self.directory.join(format!("{SCRAP}{}", jiff::Timestamp::now().as_nanosecond()));
        fs::rename(copy, &aside)?;
        let _ = fs::remove_file(aside); // if it is loaded, a later sweep takes it
        Ok(())
    }

    fn sweep(&self) {
        for file in fs::read_dir(&self.directory).into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().starts_with(SCRAP) {
                let _ = fs::remove_file(file.path()); // it may still be loaded
            }
        }
    }
}

/// Whether `copy` has the content of `file`.
pub(super) fn is_copy_of(copy: &Path, file: &Path) -> bool {
    Ledger::read(copy.parent().unwrap_or(copy)).vouches_for(copy, file)
        || compare::difference(copy, file).is_ok_and(|difference| difference.is_none())
}

fn is_in_system(name: &str) -> bool {
    os::loader::system_directories().iter().any(|directory| directory.join(name).exists())
}

/// In lower case, as all names are here.
fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn dlls_matching(directory: &Path, patterns: &[String]) -> io::Result<Vec<PathBuf>> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    dlls_in(directory, |name| {
        let spellings = [name, name.trim_end_matches(".dll")];
        patterns.iter().any(|pattern| spellings.iter().any(|name| pattern.matches(name)))
    })
}

fn dlls_in(directory: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<PathBuf>> {
    let names = match fs::read_dir(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        files => files?.map(|file| Ok(file?.file_name())).collect::<io::Result<Vec<_>>>()?,
    };
    let is_wanted = |name: String| name.ends_with(".dll") && is_wanted(&name);
    let wanted = names.into_iter().filter(|name| is_wanted(name.to_string_lossy().to_lowercase()));
    Ok(wanted.map(|name| directory.join(name)).collect())
}
