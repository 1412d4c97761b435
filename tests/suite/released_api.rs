//! What the docs of Straggler 0.3.0 show of the Rust API, with its exact types. This compiles for as long as the promise is kept.

use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::ops::Range;
use std::path::PathBuf;

use straggler::{
    Accumulator, Aggregate, Answered, Arguments, Context, Error, Event, Family, FixedWait, Grid, Handler, Interval,
    Kind, LatePolicy, Load, Nanos, Operator, Parameter, Registry, Results, Scenario, Side, Value, Window, command_line,
};
use straggler_core::generate::{Generator, Rate, Shape, Source};
use straggler_core::{Emission, Incoming, Memory, Pipeline, Query, SECOND, Schema};

/// Has every method that a handler could have.
struct Full;

impl Handler for Full {
    fn on_event(&mut self, _: Event, _: &mut Operator) {}
    fn on_start(&mut self, _: &mut Operator) {}
    fn on_heartbeat(&mut self, _: usize, _: Nanos, _: &mut Operator) {}
    fn on_timer(&mut self, _: &mut Operator) {}
    fn on_window_timer(&mut self, _: Window, _: &mut Operator) {}
    fn on_stop(&mut self, _: &mut Operator) {}
    fn state(&self) -> usize {
        0
    }
    fn late_policy(&self) -> Option<LatePolicy> {
        None
    }
    fn current_wait(&self) -> Option<Nanos> {
        None
    }
    fn stall_remedy(&self) -> Option<&'static str> {
        None
    }
    fn held_by(&self) -> Option<usize> {
        None
    }
}

/// Has the one method that a handler must have, and cannot be sent to another thread.
struct Least(std::marker::PhantomData<std::rc::Rc<()>>);

impl Handler for Least {
    fn on_event(&mut self, _: Event, _: &mut Operator) {}
}

const _: fn(&dyn Handler) = |_| {};
const _: fn(Nanos) -> i64 = |nanos| nanos;
const _: fn(Vec<OsString>, &Registry) -> u8 = command_line;

const _: fn(&Error) -> bool = Error::is_bad_input;

const _: [fn(&Event) -> Nanos; 3] = [Event::time, Event::arrival, Event::delay];
const _: [fn(&Event) -> usize; 2] = [Event::key, Event::source];
const _: fn(&Event) -> f64 = Event::value;
const _: fn(&Event) -> Option<i64> = Event::sequence;
const _: fn(Event, Nanos) -> Event = Event::restamped;

const _: [fn(&Operator) -> Nanos; 2] = [Operator::now, Operator::watermark];
const _: [fn(&mut Operator, Event); 2] = [Operator::pass, Operator::discard];
const _: [fn(&mut Operator, Nanos); 3] = [Operator::advance, Operator::trail_clock, Operator::wake_at];
const _: fn(&mut Operator) = Operator::publish_open;
const _: fn(&mut Operator, f64) = Operator::scale_results;
const _: fn(&mut Operator, u64) = Operator::charge;
const _: fn(&mut Operator, String) = Operator::fail;
const _: fn(&mut Operator, &'static str) = Operator::fail;

const _: for<'a> fn(&'a Context<'_>) -> &'a [String] = |context| context.sources();
const _: fn(&Context<'_>) -> Option<(Nanos, Nanos)> = |context| context.window();

const _: fn(&Arguments, &str) -> Result<Nanos, String> = Arguments::duration;
const _: fn(&Arguments, &str) -> Result<f64, String> = Arguments::number;
const _: fn(&Arguments, &str) -> Result<usize, String> = Arguments::count;
const _: fn(&Arguments, &str) -> Result<bool, String> = Arguments::flag;
const _: fn(&Arguments, &str) -> Result<&'static str, String> = Arguments::choice;

const _: [fn(&str, &str) -> Parameter; 5] =
    [Parameter::duration, Parameter::share, Parameter::number, Parameter::count, Parameter::flag];
const _: fn(&str, &'static [&'static str], &str) -> Parameter = Parameter::choice;
const _: fn(Parameter, &str) -> Parameter = Parameter::default;
const _: fn(Parameter) -> Parameter = Parameter::optional;

type Build<H> = fn(&Arguments, &Context<'_>) -> Result<H, String>;
const _: fn(&str, Family, &str, Build<Full>) -> Kind = Kind::new;
const _: fn(&str, Family, &str, Build<Least>) -> Kind = Kind::new;
const _: fn(Kind, Parameter) -> Kind = Kind::with;

const _: fn() -> Registry = Registry::default;
const _: fn(&mut Registry, Kind) -> Result<&mut Registry, Error> = Registry::add;

const _: fn(PathBuf) -> Result<Scenario, Error> = Scenario::from_file;
const _: fn(&'static str) -> Result<Scenario, Error> = Scenario::from_file;
const _: fn(&str) -> Result<Scenario, Error> = Scenario::from_toml;
const _: for<'a> fn(&'a mut Scenario, &str, &str) -> Result<&'a mut Scenario, Error> = Scenario::set;
const _: fn(&Scenario, &Registry) -> Result<Results, Error> = Scenario::run;
const _: fn(&Scenario, &Registry) -> Result<(), Error> = Scenario::check_causality;

const _: fn(&Results) -> Vec<(&str, &str)> = |results| results.settings().collect();
const _: fn(&Results, &str, &str, &str) -> Option<f64> = Results::mean;
const _: fn(&Results, PathBuf) -> Result<(), Error> = Results::write;
const _: fn(&Results, &'static str) -> Result<(), Error> = Results::write;
const _: [fn(&Results) -> Vec<String>; 2] = [Results::notes, Results::warnings];

const _: [LatePolicy; 4] = [
    LatePolicy::Drop,
    LatePolicy::Correct { horizon: Some(0i64) },
    LatePolicy::Quarantine { reconcile: Some(1i64) },
    LatePolicy::Forward,
];
const _: [Family; 9] = {
    use Family::*;
    [Buffer, Punctuation, Speculation, Approximation, Quality, Batch, Baseline, Engine, Custom]
};

const _: fn(&mut Operator, usize, Nanos) = Operator::advance_key;
const _: fn(&Operator, usize) -> Nanos = Operator::key_watermark;
const _: fn(&mut Operator, Option<usize>) -> Nanos = Operator::next_due;
const _: fn(&Operator, Option<usize>) -> Vec<Window> = |operator, key| operator.open_windows(key).collect();
const _: fn(&Operator, &Window) -> Option<Value> = Operator::value_of;
const _: [fn(&mut Operator, &Window); 2] = [Operator::close, Operator::publish];
const _: fn(&mut Operator, &Window, Nanos) = Operator::wake_window_at;
const _: fn(&mut Operator, Nanos) = Operator::throttle;
const _: fn(&mut Operator, usize) = Operator::use_histograms;
const _: fn(&mut Operator, u64) = Operator::charge_bookkeeping;
const _: fn(&mut Operator, &Window, f64, Option<Interval>) = Operator::estimate;
const _: Interval = Interval { low: 0f64, high: 1f64, confidence: 0.5f64 };
const _: fn(&Operator) -> Load = Operator::load;
const _: fn(Load) -> [Nanos; 2] = |load| [load.busy, load.elapsed];
const _: fn(&Operator) -> Answered = Operator::answered;
const _: fn(Answered) -> (u64, i128) = |answered| (answered.count, answered.total_latency);

const _: fn(&Context<'_>) -> [bool; 3] =
    |context| [context.has_heartbeats(), context.has_rollup(), context.is_partitioned_by_key()];
const _: for<'a> fn(&'a Context<'_>) -> &'a [i64] = |context| context.first_sequence_numbers();
const _: for<'a> fn(&'a Context<'_>) -> Option<&'a [Option<Side>]> = |context| context.sides();
const _: fn(&Context<'_>, &str) -> Result<Grid, String> = |context, why| context.grid(why);
const _: fn(&Context<'_>) -> Option<Nanos> = |context| context.session_gap();
const _: fn(&Context<'_>) -> Option<Aggregate> = |context| context.aggregate();
const _: fn(&Context<'_>) -> Option<Accumulator> = |context| context.accumulator();

type Read<T> = fn(&Arguments, &str) -> Result<T, String>;
type FindWait = fn(&Arguments) -> Result<Option<FixedWait>, String>;
type ReadOptional<T> = fn(&Arguments, &str, Read<T>) -> Result<Option<T>, String>;
const _: ReadOptional<Nanos> = Arguments::optional;
const _: fn(&Arguments, &str) -> bool = Arguments::is_given;
const _: fn(Parameter, &str, &'static [&'static str]) -> Parameter = Parameter::only_with;
const _: fn(Kind, &str) -> Kind = Kind::with_gist;
const _: fn(Kind, FindWait) -> Kind = Kind::with_fixed_wait;
const _: [FixedWait; 2] = [FixedWait::Bound(0i64), FixedWait::Timeout(0i64)];
const _: fn(Side) = |(Side::Left | Side::Right)| {};

const _: fn(&Window) -> usize = Window::key;
const _: [fn(&Window) -> Nanos; 2] = [Window::start, Window::end];

const _: fn(&Grid) -> Nanos = Grid::size;
const _: fn(&Grid, u32, i64) -> Window = Grid::window;
const _: fn(&Grid) -> u64 = Grid::windows_per_event;
const _: fn(&Grid, &Event) -> Vec<Window> = |grid, event| grid.windows_of(event).collect();
const _: fn(&Grid, Nanos) -> Range<i64> = Grid::windows;
const _: [fn(&Grid, i64) -> i64; 3] = [Grid::first_open, Grid::start, Grid::end];

const _: [Aggregate; 10] = {
    use Aggregate::*;
    [Count, Sum, Mean, Min, Max, Quantile(0.5f64), First, Last, Ohlc, Distinct]
};
const _: fn(Aggregate) -> bool = Aggregate::is_additive;
const _: fn(Aggregate) -> Accumulator = Aggregate::accumulator;
const _: fn(Aggregate, usize) -> Option<Accumulator> = Aggregate::histogram;

const _: fn(&mut Accumulator, &Event) -> usize = Accumulator::add;
const _: fn(&Accumulator) -> usize = Accumulator::entries;
const _: fn(&Accumulator) -> Value = Accumulator::value;
const _: fn(&Accumulator) -> bool = Accumulator::has_result;

const _: fn(f64) -> Value = Value::from;
const _: fn(&Value) -> f64 = Value::number;
const _: fn(Value, f64) -> Value = Value::scaled;
const _: fn(&Value, &Value) -> f64 = Value::error;
const _: fn(&Value, &Value, f64) -> bool = Value::is_close_to;

type Published = Result<Vec<Emission>, Error>;
type Texts<'a> = [(&'a str, &'a str)];
const _: fn(&str) -> Result<Kind, Error> = straggler_handlers::kind;
const _: fn(Nanos, Aggregate) -> Result<Query, Error> = Query::tumbling;
const _: fn(&Query, &Schema, Full) -> Result<Pipeline, Error> = Pipeline::new;
const _: fn(&Query, &Schema, &Kind, &Texts<'_>) -> Result<Pipeline, Error> = Pipeline::of_kind;
const _: fn(&mut Pipeline, Incoming) -> Published = Pipeline::push;
const _: fn(&mut Pipeline, Nanos) -> Published = Pipeline::advance_clock;
const _: fn(Pipeline) -> Published = Pipeline::stop;
const _: fn(Nanos, Nanos, f64) -> Incoming = Incoming::new;
const _: fn() -> Result<Schema, String> = || {
    let source = Source::new("", Rate { events: 1.0, per: SECOND }, Shape::Uniform { min: 0, max: SECOND }.into());
    let stream = Generator::new(SECOND, vec![source]).generate(1u64, 0u32, Memory::UNLIMITED)?;
    let _: Vec<Incoming> = stream.events().collect();
    Ok(stream.schema)
};

const _: () = {
    const fn is_shared<T: Send + Sync + Clone>() {}
    const fn is_shown<T: Debug + Display + Send + Sync>() {}
    const fn is_error<T: std::error::Error + Send + Sync>() {}
    const fn is_a_key<T: Ord + std::hash::Hash + Clone>() {}

    is_shared::<(Kind, Parameter, Registry, Scenario)>();
    is_shown::<Results>();
    is_error::<Error>();
    is_a_key::<Window>();
};

#[test]
fn handlers_of_that_release_can_be_registered() {
    let mut registry = Registry::default();
    registry.add(Kind::new("full", Family::Custom, "", |_, _| Ok(Full))).unwrap();
    registry.add(Kind::new("least", Family::Custom, "", |_, _| Ok(Least(Default::default())))).unwrap();
    let scenario = "stream = { duration = '1s', source = [{ rate = '4/s', timing = 'regular' }] }
        query = { window = { kind = 'tumbling', size = '1s' }, aggregate = 'count' }
        handler = [{ kind = 'full' }, { kind = 'least' }]";
    let results = Scenario::from_toml(scenario).unwrap().run(&registry).unwrap();
    assert_eq!(["full", "least"].map(|setting| results.mean("", setting, "dropped")), [Some(4.0); 2]);
}
