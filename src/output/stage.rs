//! The hidden folder in which one writer prepares its files.
//!
//! A stage holds a `lock`, the `new` files, and during a swap the `old` ones. The system frees the lock when its
//! process ends, however it ends. So a stage whose lock can be taken belongs to nobody, and is taken over.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use straggler_core::error::{Error, Result, shown};
use straggler_host::digest::Hashing;

use super::manifest::MANIFEST;
use super::not_ours;

/// The stages in use. Whoever holds this lock cannot be interrupted.
static IN_USE: Mutex<Vec<StagePaths>> = Mutex::new(Vec::new());

pub(super) fn hold_off_interrupts() -> MutexGuard<'static, Vec<StagePaths>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process, once any renaming is over, and leaves no unfinished file behind.
pub fn abandon_and_exit(status: i32) -> ! {
    let stages = hold_off_interrupts();
    for stage in stages.iter().rev() {
        // Another thread may still be adding a file.
        let _ = stage.remove(None).or_else(|_| stage.remove(None));
    }
    std::process::exit(status)
}

#[derive(Clone)]
pub(super) struct StagePaths {
    root: PathBuf,
    /// The folders above it that were made for it, innermost first. They go with it if they are empty.
    made: Vec<PathBuf>,
}

impl StagePaths {
    pub fn new_files(&self) -> PathBuf {
        self.root.join("new")
    }

    pub fn old_files(&self) -> PathBuf {
        self.root.join("old")
    }

    fn lock_file(&self) -> PathBuf {
        self.root.join("lock")
    }

    /// Straggler makes no links. To clear or fill a stage through one would reach files outside the output folder.
    fn check_ours(&self) -> Result<()> {
        let is_other = |path: &Path, is_right: fn(&fs::Metadata) -> bool| {
            path.symlink_metadata().is_ok_and(|found| !is_right(&found))
        };
        let folders = [self.root.clone(), self.new_files(), self.old_files()];
        let stranger = folders.into_iter().find(|folder| is_other(folder, fs::Metadata::is_dir));
        let lock = || Some(self.lock_file()).filter(|lock| is_other(lock, |file| file.is_file() && file.len() == 0));
        stranger.or_else(lock).map_or(Ok(()), |path| Err(not_ours(&path)))
    }

    /// A swap begins by making `old`, and ends by moving the new manifest into place. In between, the stage may
    /// hold the only copy of the earlier results.
    pub fn is_mid_swap(&self) -> bool {
        self.old_files().exists() && self.new_files().join(MANIFEST).exists()
    }

    fn empty(&self) -> io::Result<()> {
        [self.old_files(), self.new_files()].iter().filter(|folder| folder.exists()).try_for_each(fs::remove_dir_all)
    }

    fn remove(&self, lock: Option<File>) -> io::Result<()> {
        if !self.is_mid_swap() {
            self.empty()?;
            let _ = fs::remove_file(self.lock_file());
            // On a network disk, a deleted file stays in its folder for as long as it is open.
            drop(lock);
            // The next writer may be using these already, and then they stay.
            let _ = [&self.root].into_iter().chain(&self.made).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// `None` if another writer has the lock.
    fn lock(&self) -> io::Result<Option<File>> {
        let path = self.lock_file();
        let mut attempts = 0;
        loop {
            match fs::create_dir_all(&self.root).and_then(|()| File::create(&path)).and_then(|file| lock(file, &path)) {
                // The last writer was just removing its stage.
                Err(cause) if cause.kind() == io::ErrorKind::NotFound && attempts < 10 => attempts += 1,
                outcome => return outcome,
            }
        }
    }
}

fn lock(file: File, path: &Path) -> io::Result<Option<File>> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        // Some cluster disks have no locks. That is no reason to refuse the one writer that there usually is.
        Err(TryLockError::Error(_)) => Ok(Some(file)),
        // The last writer may have deleted this file since it was opened, and a lock on that keeps nobody out.
        Ok(()) if same_file::Handle::from_file(file.try_clone()?)? != same_file::Handle::from_path(path)? => {
            Err(io::ErrorKind::NotFound.into())
        }
        Ok(()) => Ok(Some(file)),
    }
}

pub(super) struct Stage {
    pub paths: StagePaths,
    lock: Option<File>,
}

impl Stage {
    /// Takes the stage at `root`, which serves `target`. It still holds whatever a killed writer left.
    pub fn claim(root: PathBuf, target: &Path) -> Result<Self> {
        let mut in_use = hold_off_interrupts();
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let made = root.ancestors().skip(1).take_while(is_missing).map(Into::into).collect();
        let paths = StagePaths { root, made };
        paths.check_ours()?;
        let lock = paths.lock().map_err(|cause| Error::writing(target, cause))?.ok_or_else(|| {
            Error::failure(format!(
                "another run is writing to {}. Wait for it to end, or choose another place with --out",
                shown(target)
            ))
        })?;
        in_use.push(paths.clone());
        Ok(Self { paths, lock: Some(lock) })
    }

    /// Makes room for the new files. Any swap must have been finished or undone.
    pub fn begin(&self) -> io::Result<()> {
        self.paths.empty()?;
        fs::create_dir(self.paths.new_files())
    }

    /// Writes one of the new files, and gives its SHA-256.
    pub fn write(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
        let file = File::create_new(self.paths.new_files().join(name))?;
        let mut sink = BufWriter::new(Hashing::new(&file));
        write(&mut sink)?;
        let sha256 = sink.into_inner().map_err(io::IntoInnerError::into_error)?.finish();
        // Some disks report that they are full only now.
        file.sync_all().map(|()| sha256)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let mut in_use = hold_off_interrupts();
        // What cannot be removed now is removed by the next writer.
        let _ = self.paths.remove(self.lock.take());
        in_use.retain(|paths| paths.root != self.paths.root);
    }
}
