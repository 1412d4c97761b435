//! A file is unpacked whole, and its text has one encoding.

use encoding_rs::{IBM866, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use crate::common::*;

fn table(names: &[&str], ascii_rows: usize) -> String {
    let rows: String = names.iter().cycle().take(500).map(|name| format!("1|2|{name}\n")).collect();
    format!("event_time|arrival_time|source\n{}{rows}", "1|2|plain\n".repeat(ascii_rows))
}

#[track_caller]
fn assert_sources(bytes: &[u8], flags: &str, names: &[&str]) {
    let profile = holding("t", bytes).json(&format!("profile t --unit s --json {flags}"));
    let found = profile["sources"].as_array().unwrap().iter().map(|source| source["source"].as_str().unwrap());
    let (mut found, mut names) = (Vec::from_iter(found.filter(|name| *name != "plain")), names.to_vec());
    found.sort_unstable();
    names.sort_unstable();
    assert_eq!(found, names);
}

#[test]
fn names_are_spelt_right_however_far_down_the_first_accent_is() {
    for (encoding, names) in [
        (WINDOWS_1252, &["Zürich", "Tromsø"][..]),
        (WINDOWS_1252, &["£"]),
        (WINDOWS_1252, &["µs"]),
        (WINDOWS_1251, &["Москва", "Казань"]),
        // The second byte of ポ is that of the separator.
        (SHIFT_JIS, &["東京", "ポート", "大阪"]),
    ] {
        for ascii_rows in [0, 20_000] {
            assert_sources(&encoding.encode(&table(names, ascii_rows)).0, "", names);
        }
    }
    assert_eq!(fault("cp866-keys").json("profile in.csv --json")["keys"], 2);
    assert_sources(&IBM866.encode(&table(&["склад", "склада"], 0)).0, "--encoding ibm866", &["склад", "склада"]);
}

#[test]
fn a_guess_is_said_and_can_be_overruled() {
    let bytes = WINDOWS_1252.encode(&table(&["Zürich"], 0)).0.into_owned();
    assert_says(&holding("t", &bytes).json("profile t --unit s --json"), &["windows-1252", "`encoding`"]);
    assert_sources(&bytes, "--encoding windows-1251", &["Zьrich"]);
    holding("t", &bytes).refuses("profile t --encoding klingon", &["unknown encoding", "shift_jis"]);
}

#[test]
fn bytes_that_are_no_text_are_refused_at_their_line() {
    let bytes = [table(&["Zürich"], 9000).as_bytes(), b"1|2|Z\xfcrich\n1|2|Z\xf6rich\n"].concat();
    holding("t", &bytes[..bytes.len() - 11]).refuses("profile t --unit s", &["line 9502", "not UTF-8"]);
    holding("t", bytes).refuses("profile t --unit s --encoding utf-8 --bad-rows skip", &["line 9502", "not UTF-8"]);
}

#[test]
fn what_gzip_and_zstd_unpack_is_not_called_damaged() {
    assert_eq!(fault("gzip-zero-padding").json("profile trace.csv.gz --json")["events"], 3000);
    assert_eq!(fault("zstd-long-called-damaged").json("profile t.csv.zst --json")["events"], 200);
    let padded = [gzip(b"event_time,arrival_time\n1,2\n"), vec![0; 70_000], gzip(b"3,4\n"), vec![0; 3]].concat();
    assert_eq!(holding("t", &padded).json("profile t --unit s --json")["events"], 2);
    holding("t", [&padded[..], b"5,6\n"].concat()).refuses("profile t --unit s", &["damaged"]);
    assert_eq!(fault("arrow-zstd-stream-remedy").json("profile trace.arrows --json")["events"], 3000);
}
