//! Runs a handler with no scenario and no simulation, as a program with a live stream would.

use straggler_core::generate::{Generator, Rate, Shape, Source};
use straggler_core::{Aggregate, Memory, Pipeline, Query, SECOND};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Ten events a second for a minute, each up to 2 s late.
    let rate = Rate { events: 10.0, per: SECOND };
    let source = Source::new("sensor", rate, Shape::Uniform { min: 0, max: 2 * SECOND }.into());
    let stream = Generator::new(60 * SECOND, vec![source]).generate(1, 0, Memory::UNLIMITED)?;

    let query = Query::tumbling(10 * SECOND, Aggregate::Count)?;
    let watermark = straggler_handlers::kind("watermark")?;
    let mut pipeline = Pipeline::of_kind(&query, &stream.schema, &watermark, &[("bound", "1s")])?;

    for event in stream.events() {
        for emission in pipeline.push(event)? {
            println!("{emission:?}");
        }
    }
    println!("Still open at the end: {:?}", pipeline.stop()?);
    Ok(())
}
