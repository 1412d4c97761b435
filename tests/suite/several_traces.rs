//! Several `[[trace]]` make one stream.

use crate::common::*;

/// Two exports with their own columns and units. Both number their rows from 1, and a payment is sent twice.
fn desk(query: &str) -> Desk {
    let desk = Desk::with(&format!(
        "query = {{ {query} }}\nhandler = [{{ kind = 'timeout', wait = '1m' }}]\n\
         [[trace]]\nname = 'orders'\npath = 'o.csv'\nevent_time = 'placed'\nunit = 's'\nkey = 'order'\nvalue = 'total'\n\
         [[trace]]\nname = 'payments'\npath = 'p.jsonl'\nevent_time = 'paid'\nunit = 'ms'\nkey = 'for'\nid = 'id'\n"
    ));
    desk.write("o.csv", "placed,received,order,total,id\n1,2,x,10,1\n3,6,y,20,2\n");
    let payment =
        |paid, came, order, id| format!(r#"{{"paid": {paid}, "arrival": {came}, "for": "{order}", "id": {id}}}"#);
    desk.write(
        "p.jsonl",
        [payment(4000, 5000, "y", 1), payment(5000, 6000, "x", 2), payment(5000, 7000, "x", 2)].join("\n"),
    );
    desk
}

const JOINED_SUM: &str =
    "join = { left = 'orders', right = 'payments' }, window = { kind = 'tumbling', size = '10s' }, aggregate = 'sum'";

#[test]
fn the_two_sides_of_a_join_come_from_two_exports() {
    let desk = fault("join-two-exports");
    desk.refuses("check s.toml", &["payments.csv", "[[trace]]"]);
    let side = |name, time| format!("[[trace]]\nname = '{name}'\npath = '{name}.csv'\nevent_time = '{time}'\n");
    let scenario = desk.read("s.toml");
    let rest = &scenario[scenario.find("[query]").unwrap()..];
    desk.write("s.toml", side("orders", "ordered_at") + &side("payments", "paid_at") + rest);
    desk.ok("run s.toml --out out --no-plots");
    let summary = &desk.csv("out/summary.csv")[0];
    assert_eq!([summary.number("windows"), summary.number("recall")], [20.0, 1.0]);
}

#[test]
fn keys_are_shared_and_ids_are_not() {
    let desk = desk(JOINED_SUM);
    desk.ok("run s.toml --out out --no-plots --detail");
    let events = desk.csv("out/events.csv");
    assert_eq!(column(&events, "id"), ["orders:1", "payments:1", "orders:2", "payments:2", "payments:2"]);
    assert_eq!(column(&events, "key"), ["x", "y", "y", "x", "x"]);
    assert_eq!(column(&desk.csv("out/windows.csv"), "truth"), ["10", "20"]);
    // Only the left side's values are added up.
    desk.refuses(
        "check s.toml --set query.join.left=payments --set query.join.right=orders",
        &["p.jsonl", "needs a value"],
    );
}

#[test]
fn a_delay_is_added_to_its_own_trace_alone() {
    let desk = desk(JOINED_SUM);
    desk.ok("run s.toml --out out --no-plots --detail --set trace.orders.delay=10s");
    let arrivals = desk.csv("out/events.csv").into_iter().map(|event| event.number("arrival_time_ns") / SECOND);
    assert_eq!(Vec::from_iter(arrivals), [5.0, 6.0, 7.0, 12.0, 16.0]);
}

#[test]
fn shards_and_manifests_know_every_trace() {
    let desk = desk(JOINED_SUM);
    desk.ok("run s.toml --out whole --set plot.formats=svg");
    desk.ok("run s.toml --out shard --shard 0/1 --set plot.formats=svg");
    desk.ok("merge shard --out merged");
    assert_eq!(desk.read("merged/report.html"), desk.read("whole/report.html"));
    let repeat =
        "run whole/manifest.json --out again --no-plots --set trace.0.path=../o.csv --set trace.1.path=../p.jsonl";
    assert!(!desk.ok(repeat).err.contains("not the recorded trace"));
    desk.write("p.jsonl", desk.read("p.jsonl") + "\n");
    assert!(desk.ok(repeat).err.contains("p.jsonl is not the recorded trace"));
}

#[test]
fn traces_that_would_not_fit_together_are_refused() {
    let desk = desk(COUNT_1S);
    desk.refuses("check s.toml --set trace.1.name=orders", &["no other trace"]);
    desk.refuses("check s.toml --set trace.0.source=order", &["`name` is the source"]);
    let scenario = desk.read("s.toml");
    for (left_out, cause) in [("name = 'orders'\n", "needs a `name`"), ("key = 'for'\n", "no column for the key")] {
        desk.write("s.toml", scenario.replace(left_out, ""));
        desk.refuses("check s.toml", &[cause]);
    }
}
