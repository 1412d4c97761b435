//! Refuses the folders of table formats. They keep files that the table has replaced or never took in, and only their
//! logs say which those are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result, shown};
use walkdir::WalkDir;

use crate::options::shell_word;

/// The folders that have been found to be no tables.
#[derive(Default)]
pub(crate) struct TableFolders(HashSet<PathBuf>);

impl TableFolders {
    /// Fails if `path` is a table or lies in one, as it is written or with its links resolved.
    pub fn refuse(&mut self, path: &Path) -> Result<()> {
        let holder = || Path::new(".").join(path).parent()?.canonicalize().ok().filter(|_| path.is_symlink());
        for real in path.canonicalize().ok().into_iter().chain(holder()) {
            for folder in real.ancestors().skip(usize::from(!real.is_dir())) {
                if !self.0.insert(folder.into()) {
                    break;
                }
                if let Some(Table { kind, packages, script, argument }) = Table::at(folder) {
                    return Err(Error::input(format!(
                        "{} is {kind}. Its folder may hold files that are no longer or not yet part of it, so rows \
                         would count twice. Export its live rows, and read those. In another folder, run: \
                         pip install {packages} && python -c '{script}' {}",
                        shown(folder),
                        shell_word(&shown(&argument))
                    )));
                }
            }
        }
        Ok(())
    }
}

struct Table {
    kind: &'static str,
    packages: &'static str,
    /// Python that writes the live rows. It is given the `argument`.
    script: String,
    argument: PathBuf,
}

impl Table {
    fn at(folder: &Path) -> Option<Self> {
        let has = |log: &str| folder.join(log).is_dir();
        let table =
            |kind, packages, script: &str| Self { kind, packages, script: script.into(), argument: folder.into() };
        if has("_delta_log") {
            let script = "import sys, polars; polars.scan_delta(sys.argv[1]).sink_parquet(\"trace.parquet\")";
            Some(table("a Delta table", "polars deltalake", script))
        } else if has(".hoodie") {
            let script = "import sys, hudi, polars; \
                          polars.from_arrow(hudi.HudiTable(sys.argv[1]).read()).write_parquet(\"trace.parquet\")";
            Some(table("a Hudi table", "polars hudi", script))
        } else if has("_spark_metadata") {
            let names = || WalkDir::new(folder).into_iter().flatten().map(|file| file.file_name().to_owned());
            let has_part = |format: &&str| names().any(|name| name.to_string_lossy().contains(&format!(".{format}")));
            let format = ["parquet", "json", "orc"].into_iter().find(has_part);
            // Whether CSV has a header is not known, so its lines stay as they are.
            let (read, write) = format.map_or(("text", "text"), |format| (format, "parquet"));
            let script = format!(
                "import sys, pyspark.sql as s; \
                 s.SparkSession.builder.getOrCreate().read.{read}(sys.argv[1]).write.{write}(\"trace\")"
            );
            Some(table("the output of a Spark streaming job", "pyspark", &script))
        } else {
            let script = "import sys, polars; polars.scan_iceberg(sys.argv[1]).sink_parquet(\"trace.parquet\")";
            let argument = newest_iceberg_version(folder)?;
            Some(Self { argument, ..table("an Iceberg table", "polars 'pyiceberg[pyarrow]'", script) })
        }
    }
}

/// Iceberg describes each version of a table in a file such as `v3.metadata.json` or `00003-UUID.metadata.json`.
fn newest_iceberg_version(folder: &Path) -> Option<PathBuf> {
    let version = |name: &str| {
        let number = name.strip_prefix('v').unwrap_or(name).split(['-', '.']).next()?;
        number.parse::<u64>().ok().filter(|_| name.contains(".metadata.json"))
    };
    let files = folder.join("metadata").read_dir().ok()?.flatten();
    let versions = files.filter_map(|file| Some((version(&file.file_name().to_string_lossy())?, file.path())));
    versions.max().map(|(_, path)| path)
}
