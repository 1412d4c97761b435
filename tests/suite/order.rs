//! `order`, `from` and `until`: in which order a trace's rows arrive, and which are kept.

use crate::common::*;

const HANDLER: &str = "handler = [{ kind = 'timeout', wait = 0 }]";

/// The events as a job reads them, each as its time and its arrival in seconds.
fn arrivals(rows: &str, flags: &str) -> String {
    let run = Run::new(&on_rows(rows, SUM_10S, HANDLER), &format!("--detail {flags}"));
    let event = |row: &Row| format!("{}@{}", row.number("event_time_ns") / 1e9, row.number("arrival_time_ns") / 1e9);
    Vec::from_iter(run.table("events").iter().map(event)).join(" ")
}

#[test]
fn a_row_arrives_no_earlier_than_the_one_before_it_in_its_partition() {
    let rows = "event_time,arrival_time,partition,offset 3,7,a,2 2,2,a,1 9,3,b,0 1,5,a,0";
    assert_eq!(arrivals(rows, ""), "9@3 1@5 2@5 3@7");
    assert_eq!(arrivals(rows, "--set trace.source="), "9@3 1@5 2@5 3@7");
    assert_eq!(arrivals(rows, "--set trace.order="), "2@2 9@3 1@5 3@7");
    let renamed = rows.replace("partition,offset", "source,lsn");
    assert_eq!(arrivals(&renamed, ""), "2@2 9@3 1@5 3@7");
    assert_eq!(arrivals(&renamed, "--set trace.order=lsn"), "9@3 1@5 2@5 3@7");
}

#[test]
fn each_topic_has_its_own_offsets_and_a_second_delivery_holds_nothing_up() {
    let topics = "event_time,arrival_time,topic,partition,offset 1,8,x,0,0 2,2,y,0,5";
    assert_eq!(arrivals(topics, ""), "2@2 1@8");
    let twice = "event_time,arrival_time,partition,offset 1,1,0,0 2,2,0,1 1,9,0,0";
    assert_eq!(arrivals(twice, ""), "1@1 2@2 1@9");
}

#[test]
fn an_offset_that_gives_no_order_is_refused() {
    let desk = Desk::new();
    desk.write("t.csv", "event_time,arrival_time,partition,offset\n1,1,0,0\n2,2,0,\n");
    desk.refuses("profile t.csv --unit s", &["line 3", "`offset`", "--order ''"]);
    desk.refuses("profile t.csv --unit s --order ofset", &["no column `ofset`"]);
    desk.ok("profile t.csv --unit s --order= --no-plots");
}

#[test]
fn from_and_until_keep_the_rows_that_arrive_between_them() {
    let rows = "event_time,arrival_time 1,10 2,20 3,30 4,40";
    assert_eq!(arrivals(rows, "--set trace.from=20 --set trace.until=40s"), "2@20 3@30");
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "event_time,arrival_time\n2024-03-04T22:00Z,2024-03-04T23:30Z\n2024-03-04T23:00Z,2024-03-05T00:30Z\n",
    );
    let events = |flags: &str| desk.json(&format!("profile t.csv --json {flags}"))["events"].clone();
    let flags = ["--from 2024-03-05", "--from 2024-03-05 --zone Europe/Paris", "--until 2024-03-05T01:00+01:00"];
    assert_eq!(flags.map(events), [1, 2, 1]);
    desk.refuses("profile t.csv --from 2025-01-01", &["keep no row", "2024-03-04T23:30:00Z"]);
    desk.refuses("profile t.csv --from yesterday", &["--from", "is no time"]);
}
