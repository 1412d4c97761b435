//! A folder gives each of its rows once, whatever else lies in it.

use crate::common::*;

const TWO_EVENTS: &str = "event_time,arrival_time\n1,2\n3,4\n";

#[track_caller]
fn events(desk: &Desk, path: &str) -> serde_json::Value {
    desk.json(&format!("profile {path} --unit s --json"))["events"].clone()
}

#[test]
fn empty_parts_and_the_systems_files_are_passed_over_and_counted() {
    for folder in ["gz", "pages"] {
        let profile = fault("folder-refused-for-empty-part").json(&format!("profile {folder} --json"));
        assert_eq!(profile["events"], 200);
        assert_says(&profile, &["passed over 1 eventless file"]);
    }
    let desk = holding("d/m.csv", TWO_EVENTS);
    for (name, text) in [("a.csv", "\n"), ("b.csv", "\u{feff}"), ("c.json", "[]"), ("n.csv", "\"\"\r\n")] {
        desk.write(&format!("d/{name}"), text);
    }
    for name in ["Desktop.ini", "Thumbs.db", "~$a.xlsx", "m.csv~"] {
        desk.write(&format!("d/{name}"), TWO_EVENTS);
    }
    let profile = desk.json("profile d --unit s --json");
    assert_eq!(profile["events"], 2);
    assert_says(&profile, &["4 hidden, empty or system files", "4 eventless files, the first at d/a.csv"]);
}

#[test]
fn a_short_page_is_known_by_the_form_of_the_others() {
    let event = r#"{"event_time": 1, "arrival_time": 2}"#;
    let desk = holding("d/3.json", format!(r#"{{"next": 4, "rows": [{event}, {event}]}}"#));
    desk.write("d/1.json", r#"{"total": 0, "rows": []}"#);
    desk.write("d/2.json", format!(r#"{{"next": 3, "rows": {event}}}"#));
    desk.write("d/4.json", r#"{"next": null, "sync": "x"}"#);
    desk.write("d/4b.json", r#"{"rows": [], "links": [{"to": "self"}]}"#);
    assert_eq!(events(&desk, "d"), 3);
    desk.write("d/5.json", r#"{"when": 1, "came": 2}"#);
    desk.refuses("profile d --unit s", &["d/5.json", "no column"]);
    desk.refuses("profile d --unit s --records rows", &["d/5.json", "no array"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let desk = fault("folder-skips-non-utf8-name");
    for (from, to) in [("a.csv", &b"d/key=Z\xfcrich/a.csv"[..]), ("b.csv", b"d/key=Z\xf6rich/Z\xfcrich.csv")] {
        let path = desk.path("").join(std::ffi::OsStr::from_bytes(to));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::copy(desk.path(from), path).unwrap();
    }
    for path in ["d", "d/*/*.csv", "d/**/*.csv"] {
        assert_eq!(desk.json(&format!("profile {path} --json"))["events"], 6, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn links_lead_to_each_file_once() {
    let desk = holding("d/key=a/1.csv", TWO_EVENTS);
    desk.write("beside.csv", TWO_EVENTS);
    desk.write("far/key=a/2.csv", TWO_EVENTS);
    for (link, target) in [("latest", "."), ("current", "."), ("up", ".."), ("first", "key=a"), ("more", "../far")] {
        std::os::unix::fs::symlink(target, desk.path("d").join(link)).unwrap();
    }
    assert_eq!(events(&desk, "d"), 4);
    assert_eq!(events(&desk, "d/**/1.csv"), 2);
}

#[test]
fn a_table_is_refused_however_the_path_reaches_into_it() {
    let desk = fault("table-folders-read-dead-files");
    desk.write("hudi/.hoodie/hoodie.properties", "");
    desk.write("hudi/day=1/a.csv", TWO_EVENTS);
    for (path, command) in [
        ("delta", "scan_delta"),
        ("delta/*.parquet", "scan_delta"),
        ("delta/part-00000-old.parquet", "scan_delta"),
        ("wh", "wh/events"),
        ("w*/**/*.parquet", "wh/events"),
        ("ice", "scan_iceberg"),
        ("ice/data", "00001-abc.metadata.json"),
        ("sink", "read.parquet"),
        ("hudi/day=1", "HudiTable"),
    ] {
        desk.refuses(&format!("run s.toml --set trace.path={path}"), &["live rows", command]);
    }
    desk.shell("cd ice/data && $0 profile .").is_refusal(&["Iceberg"]);
    if cfg!(unix) {
        desk.shell("mkdir d && ln -s ../delta/part-00000-old.parquet d/a && $0 profile d").is_refusal(&["Delta"]);
    }
    // Neither a plain Spark job nor any folder named `metadata` makes a table.
    desk.write("plain/data/part-0.csv", TWO_EVENTS);
    desk.write("plain/data/_SUCCESS", "");
    desk.write("plain/metadata/about.metadata.json", "{}");
    assert_eq!(events(&desk, "plain/data"), 2);
}
