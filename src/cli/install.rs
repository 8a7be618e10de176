//! The two commands behind installed trees.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use crate::{
    generate::{install, quote::slashed},
    journal::{INSTALLED_ROOT, Twin},
    model::{Status, normal},
};

/// Work out an installed tree; `cmake --install` calls this
#[derive(Args)]
pub struct StageInstall {
    directory: PathBuf,
    #[arg(long)]
    config: String,
}

impl StageInstall {
    pub fn run(self) -> Result<Status> {
        install::stage(&self.directory, &self.config).map(|()| Status::Green)
    }
}

/// Print a directory where CTest can run an installed tree, even a read-only one
#[derive(Args)]
pub struct WritableTree {
    /// The installed tree
    #[arg(value_name = "DIR")]
    tree: PathBuf,
}

impl WritableTree {
    pub fn run(self) -> Result<Status> {
        let tree = normal(&std::path::absolute(&self.tree)?);
        ensure!(
            tree.join(INSTALLED_ROOT).exists(),
            "{} is not a DESTINATION of hip_test_install",
            tree.display()
        );
        let twin = Twin::of(&tree)?;
        twin.iter().try_for_each(Twin::complete)?;
        // A CTest that was started in the tree gives this path, and is about to fail.
        if let Some(twin) = twin.as_ref().filter(|_| self.tree == Path::new("hth/..")) {
            let twin = twin.path.display();
            eprintln!(
                "CTest cannot run in a read-only directory: use `ctest --test-dir {twin}`, or `hth run`"
            );
        }
        println!("{}", slashed(twin.map_or(tree, |twin| twin.path)));
        Ok(Status::Green)
    }
}
