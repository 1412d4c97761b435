//! What holds for every handler, and one stream worked by hand. A new handler is tried here with no further step.

use straggler_core::generate::{Generator, Rate, Shape, Source};
use straggler_core::kind::{Setting, Type};
use straggler_core::stream::Stream;
use straggler_core::{Aggregate, Emission, EmissionKind, Incoming, Kind, Memory, Pipeline, Query, SECOND, Schema};

fn sum_over_ten_seconds() -> Query {
    Query::tumbling(10 * SECOND, Aggregate::Sum).unwrap()
}

/// A value for each parameter that it needs. A quality-driven handler also gets a goal.
fn arguments(kind: &Kind) -> Vec<(&str, &str)> {
    let needed = kind.parameters.iter().filter(|parameter| parameter.required || parameter.name == "tolerance");
    let value = |of: &Type| match of {
        Type::Duration | Type::Period | Type::Offset => "2s",
        Type::Share => "20%",
        Type::Number | Type::Count => "3",
        Type::Flag => "true",
        Type::Choice(choices) => choices[0],
    };
    needed.map(|parameter| (parameter.name.as_str(), value(&parameter.of))).collect()
}

fn stream(seed: u64) -> Stream {
    let source = |name| {
        let delay = Shape::LogNormal { median: SECOND, sigma: 1.0 }.into();
        Source { heartbeat: Some(3 * SECOND), ..Source::new(name, Rate { events: 2.0, per: SECOND }, delay) }
    };
    Generator::new(200 * SECOND, vec![source("a"), source("b")]).generate(seed, 0, Memory::UNLIMITED).unwrap()
}

fn simulated(kind: &Kind, stream: &Stream) -> Vec<Emission> {
    let mut emissions = Vec::new();
    let setting = Setting::parse(kind, &arguments(kind)).unwrap();
    let accounts = setting.simulate(stream, &sum_over_ten_seconds(), 0).unwrap().run(|simulation| {
        emissions.extend(simulation.take_emissions());
        Ok(())
    });
    assert_eq!(accounts.unwrap().fates.iter().sum::<u64>(), stream.rows.len() as u64, "{}", kind.name);
    emissions
}

#[test]
fn pushing_events_one_at_a_time_gives_what_a_simulation_does() {
    for (kind, stream) in straggler_handlers::kinds().iter().flat_map(|kind| [1, 2, 3].map(|seed| (kind, stream(seed))))
    {
        let mut pipeline = Pipeline::of_kind(&sum_over_ten_seconds(), &stream.schema, kind, &arguments(kind)).unwrap();
        let mut heartbeats = stream.heartbeats.iter().peekable();
        let mut pushed = Vec::new();
        for event in stream.events() {
            while let Some(heartbeat) = heartbeats.next_if(|heartbeat| heartbeat.arrival < event.arrival) {
                pushed.extend(pipeline.push_heartbeat(*heartbeat).unwrap());
            }
            pushed.extend(pipeline.push(event).unwrap());
        }
        pushed.extend(pipeline.stop().unwrap());
        assert!(pushed.len() >= 20, "{} leaves out some of the 20 windows", kind.name);
        assert_eq!(pushed, simulated(kind, &stream), "{}", kind.name);
    }
}

#[test]
fn no_handler_sees_the_future() {
    let whole = stream(4);
    let cut = whole.rows.at(whole.rows.len() / 2).arrival;
    for kind in straggler_handlers::kinds() {
        let [all, part] = [&whole, &whole.cut(cut)].map(|stream| {
            let is_early = |emission: &Emission| emission.at < cut && emission.kind != EmissionKind::Flush;
            Vec::from_iter(simulated(&kind, stream).into_iter().filter(is_early))
        });
        assert_eq!(all, part, "{}", kind.name);
    }
}

/// What is published of the window from 0 to 10 s, as `value@second`. Its truth is 13.
fn first_window(kind: &str, arguments: &[(&str, &str)]) -> String {
    let kind = straggler_handlers::kind(kind).unwrap();
    let mut pipeline =
        Pipeline::of_kind(&sum_over_ten_seconds(), &Schema::of_sources(&["a"]), &kind, arguments).unwrap();
    let events = [(1, 1, 1.0), (11, 12, 2.0), (8, 13, 4.0), (15, 16, 0.0), (9, 18, 8.0), (25, 25, 0.0)];
    let push = |(time, arrival, value)| pipeline.push(Incoming::new(time * SECOND, arrival * SECOND, value)).unwrap();
    let own = events.into_iter().flat_map(push).filter(|emission| emission.window.start() == 0);
    Vec::from_iter(own.map(|emission| format!("{}@{}", emission.value.unwrap().number(), emission.at / SECOND)))
        .join(" ")
}

#[test]
fn each_rule_answers_when_it_should() {
    assert_eq!(first_window("watermark", &[("bound", "0s")]), "1@12");
    assert_eq!(first_window("watermark", &[("bound", "3s")]), "5@16");
    assert_eq!(first_window("watermark", &[("bound", "6s")]), "13@25");
    assert_eq!(first_window("watermark", &[("bound", "3s"), ("late", "correct")]), "5@16 13@18");
    assert_eq!(first_window("timeout", &[("wait", "4s")]), "5@14");
    assert_eq!(first_window("speculation", &[]), "1@12 5@13 13@18");
    assert_eq!(first_window("k-slack", &[("slack", "3s")]), "5@16");
}
