//! Splits a comparison's runs over machines, and joins them again.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result, quoted, shown};
use straggler_host::digest;

use super::detail::DetailFile;
use super::spool::{Piece, Spool, spool_failed};
use super::{Layout, Options, Run, Scoreboard, SettingLayout, Share};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its share of the runs, in the order variant, replication, setting: a stream is then made by few shards.
    pub fn runs(self, total: u64) -> Range<u64> {
        let edge = |index: u32| (u64::from(index) * total).div_ceil(self.count.into());
        edge(self.index)..edge(self.index + 1)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        let advice = || format!("{} is not a shard. Write I/N with I from 0 to N - 1, such as 0/4", quoted(text));
        shard.filter(|shard| shard.index < shard.count).ok_or_else(advice)
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A shard's results as they are saved. Only the version that wrote them merges them.
///
/// The layout can be far larger than one shard's scores, so it is dealt out among the shards.
#[derive(Serialize, Deserialize)]
pub struct ShardFile {
    version: String,
    options: Options,
    identity: Identity,
    /// In the first shard: the layout without its settings.
    outline: Option<Layout>,
    /// The settings whose first replication is in this shard, each with the position of its variant.
    settings: Vec<(usize, SettingLayout)>,
    share: Share,
}

/// The scores that one unsharded run would have given.
pub struct Merged<'a> {
    pub board: Scoreboard,
    pub first_folder: &'a Path,
}

/// What all shards of one run have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Identity {
    traces_sha256: String,
    layout_sha256: String,
    runs: u64,
}

impl Identity {
    fn of(layout: &Layout) -> io::Result<Self> {
        fn hash(value: &impl Serialize) -> io::Result<String> {
            digest::sha256(|sink| sink.write_all(&serde_json::to_vec(value)?))
        }
        Ok(Self { traces_sha256: hash(&layout.traces)?, layout_sha256: hash(layout)?, runs: layout.runs() })
    }
}

fn damaged(folder: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("this shard is damaged, or from another version: {cause}. Run it again")).within(shown(folder))
}

fn open(folder: &Path, name: &str) -> Result<File> {
    File::open(folder.join(name)).map_err(|cause| {
        Error::input(format!("not a shard, as {name} cannot be read: {cause}. Give folders made with `run --shard`"))
            .within(shown(folder))
    })
}

impl ShardFile {
    pub const NAME: &str = "shard.json";
    pub const DETAIL: &str = "shard-detail.txt";

    /// Writes the detail rows to `detail`, and gives what says where they are.
    pub fn pack(board: &Scoreboard, detail: &mut dyn Write) -> io::Result<Self> {
        let mut runs = board.runs.clone();
        let mut offset = 0;
        for run in &mut runs {
            for file in DetailFile::ALL {
                run.detail.copy(file, detail)?;
                let pieces = &mut run.detail.pieces[file as usize];
                let length = pieces.iter().map(|piece| piece.length).sum();
                *pieces = (length > 0).then_some(Piece { offset, length }).into_iter().collect();
                offset += length;
            }
        }
        let layout = &board.layout;
        let outline = (board.options.shard.index == 0).then(|| {
            let mut outline = layout.clone();
            outline.variants.iter_mut().for_each(|variant| variant.settings.clear());
            outline
        });
        let first_runs = runs.iter().filter(|run| run.replication == 0 && run.tried.is_none());
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").into(),
            options: board.options,
            identity: Identity::of(layout)?,
            outline,
            settings: first_runs
                .map(|run| (run.variant, layout.variants[run.variant].settings[run.setting].clone()))
                .collect(),
            share: Share { runs, hindsight: board.hindsight.clone() },
        })
    }

    fn read(folder: &Path) -> Result<Self> {
        let file: Self = serde_json::from_reader(BufReader::new(open(folder, Self::NAME)?))
            .map_err(|cause| damaged(folder, cause))?;
        if file.version != env!("CARGO_PKG_VERSION") {
            let version = quoted(&file.version);
            let why =
                format!("this shard is foreign: Straggler {version} made it. Merge with that version, or run it again");
            return Err(Error::input(why).within(shown(folder)));
        }
        let shard = file.options.shard;
        let planned = file.share.runs.iter().filter(|run| run.tried.is_none()).count();
        if shard.index >= shard.count || shard.runs(file.identity.runs).count() != planned {
            return Err(damaged(folder, "its runs are not those of its share"));
        }
        Ok(file)
    }

    /// Copies the detail rows to `spool`. There may be more shards than a process may have open files.
    fn move_detail(&mut self, folder: &Path, spool: &Spool) -> Result<()> {
        let Piece { offset: start, length } = spool.append(&mut open(folder, Self::DETAIL)?).map_err(spool_failed)?;
        let mut expected = 0;
        for run in &mut self.share.runs {
            run.detail.spool = Some(spool.clone());
            for piece in run.detail.pieces.iter_mut().flatten() {
                piece.offset += start;
                expected += piece.length;
            }
        }
        if length == expected { Ok(()) } else { Err(damaged(folder, format!("{} has the wrong size", Self::DETAIL))) }
    }

    /// With what this shard was run that `other` was not.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let flags = |file: &Self| (file.options.detail, file.options.plots);
        let differences = [
            (self.identity.traces_sha256 != other.identity.traces_sha256, "another trace"),
            (self.identity != other.identity, "another scenario, or other --set values"),
            (self.options.shard.count != other.options.shard.count, "another number of shards"),
            (flags(self) != flags(other), "other flags (--detail, --no-plots)"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }

    /// All shards of one run in order, each with its folder.
    fn read_all(folders: &[PathBuf]) -> Result<Vec<(&Path, Self)>> {
        let mut shards = BTreeMap::<u32, (&Path, Self)>::new();
        for folder in folders {
            let file = Self::read(folder)?;
            let shard = file.options.shard;
            let refuse = |why: String| Err(Error::input(format!("{}: shard {shard} is {why}", shown(folder))));
            if let Some((other, known)) = shards.values().next()
                && let Some(what) = file.difference(known)
            {
                let other = shown(other);
                return refuse(format!("foreign to {other}: they were run with {what}. Merge the shards of one run"));
            }
            if let Some((twin, _)) = shards.insert(shard.index, (folder, file)) {
                return refuse(format!("repeated; {} holds it too. Give each once", shown(twin)));
            }
        }
        let count = shards.values().next().map(|(_, file)| file.options.shard.count);
        let count = count.ok_or_else(|| Error::input("there are no shards to merge. Give their folders"))?;
        let missing = (0..count).filter(|index| !shards.contains_key(index)).take(20);
        let missing: Vec<_> = missing.map(|index| Shard { index, count }.to_string()).collect();
        if let Some(first) = missing.first() {
            let absent = count as usize - shards.len();
            let names = missing.join(", ");
            return Err(Error::input(format!(
                "{absent} of {count} shards missing: {names}. Run each, as with --shard {first}, and give its folder too"
            )));
        }
        Ok(shards.into_values().collect())
    }

    pub fn merge(folders: &[PathBuf]) -> Result<Merged<'_>> {
        let mut shards = Self::read_all(folders)?;
        let first_folder = shards[0].0;
        let first = &mut shards[0].1;
        let outline = first.outline.take().ok_or_else(|| damaged(first_folder, "it does not describe the scenario"))?;
        let identity = first.identity.clone();
        let options = Options { shard: Shard::WHOLE, ..first.options };
        let mut all = Scoreboard::empty(outline, options);
        let spool = options.detail.then(Spool::new).transpose()?;
        for (folder, mut file) in shards {
            spool.iter().try_for_each(|spool| file.move_detail(folder, spool))?;
            let unknown = || damaged(folder, "its runs are not those of the scenario");
            for (variant, setting) in file.settings {
                all.layout.variants.get_mut(variant).ok_or_else(unknown)?.settings.push(setting);
            }
            // Runs come by variant and replication, so no shard has a setting that only a later one describes.
            let is_known = |run: &Run| {
                all.layout.variants.get(run.variant).is_some_and(|variant| run.setting < variant.settings.len())
            };
            if !file.share.runs.iter().all(is_known) {
                return Err(unknown());
            }
            all.absorb(file.share);
        }
        if Identity::of(&all.layout).ok() != Some(identity) {
            return Err(Error::input(
                "a shard is damaged: together they do not describe their scenario. Run them again",
            ));
        }
        all.sort();
        all.unfold_searches();
        Ok(Merged { board: all, first_folder })
    }
}
