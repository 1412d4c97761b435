//! Replaces the files of a result folder together, and undoes a replacement that was cut short.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::{Value as Json, json};
use straggler_core::error::{Error, Result, quoted, shown};
use straggler_host::parallel;

use super::manifest::{MANIFEST, Manifest};
use super::not_ours;
use super::stage::{Stage, hold_off_interrupts};
use crate::inputs::Inputs;
use crate::scenario::FORMAT;

const STAGE: &str = ".straggler-writing";

type Writer<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a;

/// A file that is yet to be written.
pub struct NewFile<'a> {
    pub name: String,
    pub write: Box<Writer<'a>>,
}

impl<'a> NewFile<'a> {
    pub fn new(name: impl Into<String>, write: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Self {
        Self { name: name.into(), write: Box::new(write) }
    }
}

/// A folder that this process alone may write to, for as long as the value lives.
pub struct Folder {
    target: PathBuf,
    /// What it holds: results, a shard, or the figures of a command. One kind never replaces another.
    contents: &'static str,
    inputs: Inputs,
    stage: Stage,
    /// The new files, each with its SHA-256.
    files: IndexMap<String, String>,
}

struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl Folder {
    /// Fails at once if the place cannot be written, or if writing the `expected` files there would lose a file.
    pub fn open(target: &Path, contents: &'static str, expected: &[&str], inputs: &Inputs) -> Result<Self> {
        if target.exists() && !target.is_dir() {
            return Err(Error::input(format!(
                "{} is a file, and results need a folder. Choose another with --out",
                shown(target)
            )));
        }
        inputs.keep_out(target)?;
        let stage = Stage::claim(target.join(STAGE), target)?;
        let folder = Self { target: target.into(), contents, inputs: inputs.clone(), stage, files: IndexMap::new() };
        folder.undo()?;
        folder.replaceable(expected.iter().copied())?;
        folder.stage.begin().map_err(|cause| folder.failed(cause))?;
        Ok(folder)
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::writing(&self.target, cause)
    }

    fn write(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<String> {
        self.stage.write(name, write).map_err(|cause| Error::writing(&self.target.join(name), cause))
    }

    pub fn add(&mut self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.files.insert(name.into(), self.write(name, write)?);
        Ok(())
    }

    pub fn add_all(&mut self, files: &[NewFile<'_>]) -> Result<()> {
        let written = parallel::map(files, |NewFile { name, write }| Ok((name.clone(), self.write(name, write)?)));
        self.files.extend(written.into_iter().collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    /// Adds the manifest, with the entries of `about` in it, and moves everything into place.
    pub fn commit(self, about: Json) -> Result<()> {
        let moves = self.prepare(about)?;
        let _uninterrupted = hold_off_interrupts();
        let moved = fs::create_dir(self.stage.paths.old_files()).and_then(|()| moves.iter().try_for_each(Move::make));
        moved.or_else(|cause| self.undo().and(Err(self.failed(cause))))
    }

    /// Writes the manifest, and lists the moves. All old files leave before a new one comes, so the two never mix.
    fn prepare(&self, about: Json) -> Result<Vec<Move>> {
        let mut manifest = json!({
            "program": "straggler",
            "version": env!("CARGO_PKG_VERSION"),
            "format": FORMAT,
            "contents": self.contents,
            "files": Vec::from_iter(self.files.keys()),
            "sha256": self.files,
        });
        about.as_object().into_iter().flatten().for_each(|(key, value)| manifest[key] = value.clone());
        self.write(MANIFEST, |file| writeln!(file, "{manifest:#}"))?;
        let new = self.stage.paths.new_files();
        let old = self.stage.paths.old_files();
        let coming = || self.files.keys().map(String::as_str);
        let leaving = self.replaceable(coming())?.into_iter().map(|name| Move::of(&name, &self.target, &old));
        Ok(leaving.chain(coming().chain([MANIFEST]).map(|name| Move::of(name, &new, &self.target))).collect())
    }

    /// Puts the earlier files back, if a swap was cut short. This may itself be cut short, and done again.
    fn undo(&self) -> Result<()> {
        let stage = &self.stage.paths;
        if !stage.is_mid_swap() {
            return Ok(());
        }
        let (new, old) = (stage.new_files(), stage.old_files());
        let manifest = Manifest::of(&new);
        for name in manifest.files().filter(|name| !new.join(name).exists() && self.target.join(name).exists()) {
            self.check_disposable(&manifest, name)?;
            Move::of(name, &self.target, &new).make().map_err(|cause| self.failed(cause))?;
        }
        for file in old.read_dir().map_err(|cause| self.failed(cause))? {
            let back = Move::of(file.map_err(|cause| self.failed(cause))?.file_name(), &old, &self.target);
            if back.to.symlink_metadata().is_ok() {
                return Err(not_ours(&back.to));
            }
            back.make().map_err(|cause| self.failed(cause))?;
        }
        fs::remove_dir(old).map_err(|cause| self.failed(cause))
    }

    /// Fails if a file that `manifest` lists is now the user's, or is read by this command.
    fn check_disposable(&self, manifest: &Manifest, name: &str) -> Result<()> {
        self.inputs.spare(&self.target.join(name))?;
        // It cannot hold its own hash.
        if name == MANIFEST { Ok(()) } else { manifest.check_unchanged(&self.target, name) }
    }

    /// The files of an earlier run, but for its manifest. Fails if one of `wanted` is there and is not among them.
    fn replaceable<'a>(&self, wanted: impl Iterator<Item = &'a str>) -> Result<BTreeSet<String>> {
        let manifest = Manifest::of(&self.target);
        if let Some(other) = manifest.contents().filter(|other| *other != self.contents) {
            return Err(Error::input(format!(
                "{} holds the files of {}, which those of `{}` would replace. Choose another folder with --out",
                shown(&self.target),
                quoted(other),
                self.contents
            )));
        }
        let metadata = |name: &str| self.target.join(name).symlink_metadata();
        let listed = manifest.files().chain(manifest.exists().then_some(MANIFEST));
        let mut earlier: BTreeSet<String> =
            listed.filter(|name| metadata(name).is_ok_and(|file| file.is_file())).map(Into::into).collect();
        earlier.iter().try_for_each(|name| self.check_disposable(&manifest, name))?;
        if let Some(name) = wanted.chain([MANIFEST]).find(|name| !earlier.contains(*name) && metadata(name).is_ok()) {
            return Err(not_ours(&self.target.join(name)));
        }
        // The new manifest takes its place in one step, so a killed repeat still finds the scenario.
        earlier.remove(MANIFEST);
        Ok(earlier)
    }
}

impl Move {
    fn of(name: impl AsRef<Path>, from: &Path, to: &Path) -> Self {
        Self { from: from.join(&name), to: to.join(&name) }
    }

    fn make(&self) -> io::Result<()> {
        fs::rename(&self.from, &self.to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn staged(target: &Path, files: &[&str], text: &str) -> Folder {
        let mut folder = Folder::open(target, "run", files, &Inputs::default()).unwrap();
        files.iter().for_each(|name| folder.add(name, |file| file.write_all(text.as_bytes())).unwrap());
        folder
    }

    /// Leaves what a kill after so many moves would. Gives whether those were all.
    fn cut_short(target: &Path, moves: usize) -> bool {
        staged(target, &["a", "b"], "old").commit(json!({})).unwrap();
        let folder = staged(target, &["b", "c"], "new");
        let all = folder.prepare(json!({})).unwrap();
        fs::create_dir(folder.stage.paths.old_files()).unwrap();
        all[..moves].iter().for_each(|each| each.make().unwrap());
        moves == all.len()
    }

    fn contents(target: &Path) -> Vec<String> {
        let names = target.read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let with_text = |name: String| format!("{name}: {}", fs::read_to_string(target.join(&name)).unwrap());
        Vec::from_iter(BTreeSet::from_iter(names.filter(|name| name != MANIFEST).map(with_text)))
    }

    #[test]
    fn a_swap_that_stops_after_any_move_is_undone_by_the_next_writer() {
        for moves in 0..=5 {
            let target = tempfile::tempdir().unwrap();
            let is_done = cut_short(target.path(), moves);
            assert_eq!(is_done, moves == 5);
            drop(staged(target.path(), &[], ""));
            assert_eq!(contents(target.path()), if is_done { ["b: new", "c: new"] } else { ["a: old", "b: old"] });
        }
    }

    #[test]
    fn undoing_a_swap_spares_what_the_user_has_put_there_since() {
        for name in ["a", "b"] {
            let target = tempfile::tempdir().unwrap();
            cut_short(target.path(), 3);
            fs::write(target.path().join(name), "mine").unwrap();
            let refusal = Folder::open(target.path(), "run", &[], &Inputs::default()).err().unwrap();
            assert!(refusal.to_string().contains("not Straggler's"), "{refusal}");
            fs::rename(target.path().join(name), target.path().join("kept")).unwrap();
            drop(staged(target.path(), &[], ""));
            assert_eq!(contents(target.path()), ["a: old", "b: old", "kept: mine"]);
        }
    }
}
