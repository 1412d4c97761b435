//! Formats that are known and not read. Each is refused by its name, with a command that converts it.

use straggler_core::error::{Error, Result};

use crate::format::is_binary;
use crate::input::{Input, Packing};
use crate::options::shell_word;

/// In a command, `FILE` stands for the file.
pub(crate) struct Foreign {
    pub name: &'static str,
    pub command: &'static str,
}

#[cfg(feature = "files")]
pub(crate) const ZIP_ARCHIVE: Foreign = Foreign { name: "a zip archive", command: "unzip FILE -d trace" };
pub(crate) const OTHER_WORKBOOK: Foreign =
    Foreign { name: "a workbook, but not in the xlsx format", command: "soffice --headless --convert-to xlsx FILE" };
const TAR: Foreign = Foreign { name: "a tar archive", command: "mkdir trace && tar -xf FILE -C trace" };
const ORC: Foreign = Foreign {
    name: "ORC",
    command: "python -c 'import sys, pyarrow.orc as o, pyarrow.parquet as p; \
              p.write_table(o.read_table(sys.argv[1]), \"trace.parquet\")' FILE",
};

impl Foreign {
    pub fn refusal(&self, input: &Input) -> Error {
        let command = match input.name.as_str() {
            Input::STANDARD => self.command.into(),
            name => self.command.replace("FILE", &shell_word(name)),
        };
        input.error(format!("this is {}, which Straggler does not read. Convert it with: {command}", self.name))
    }
}

fn by_first_bytes(head: &[u8]) -> Option<Foreign> {
    let (name, command) = match head {
        [b'O', b'b', b'j', 1, ..] => ("Avro", "fastavro FILE > trace.jsonl"),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => ("packed with bzip2", "bzip2 -dc FILE > trace"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("packed with xz", "xz -dc FILE > trace"),
        [0x04, 0x22, 0x4d, 0x18, ..] => ("packed with lz4", "lz4 -dc FILE > trace"),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", "7z x FILE -otrace"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an old or encrypted Excel workbook", OTHER_WORKBOOK.command),
        _ if head.starts_with(b"SQLite format 3\0") => {
            ("an SQLite database", "sqlite3 -csv -header FILE 'SELECT * FROM your_table' > trace.csv")
        }
        [_, _, _, _, _, _, _, _, b'D', b'U', b'C', b'K', _, 0, ..] => {
            ("a DuckDB database", "duckdb FILE \"COPY your_table TO 'trace.parquet'\"")
        }
        _ => return None,
    };
    Some(Foreign { name, command })
}

/// Fails unless the input may be text.
pub(crate) fn refuse(input: &Input) -> Result<()> {
    let packing = Packing::of(&input.head()?);
    let head = input.unpacked()?.head;
    // A header may start with ORC too, so the end of the file is asked as well.
    let ends_as_orc = || input.bytes(input.size().saturating_sub(4), 3).is_ok_and(|tail| tail == b"ORC"[..]);
    let inner = by_first_bytes(&head).or_else(|| (head.starts_with(b"ORC") && ends_as_orc()).then_some(ORC));
    let foreign = match packing {
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => Some(TAR),
        Some(packing) if inner.is_some() || is_binary(&head) || Packing::of(&head).is_some() => Some(match packing {
            Packing::Gzip => Foreign { name: "a binary file packed with gzip", command: "gzip -dc FILE > trace" },
            Packing::Zstd => Foreign { name: "a binary file packed with zstd", command: "zstd -dc FILE > trace" },
        }),
        _ => inner,
    };
    foreign.map_or(Ok(()), |foreign| Err(foreign.refusal(input)))
}
