// Made from Rust's types by `cargo test -p straggler-web`. Change those, and not this file.

/**
 * The answer to each kind of request.
 */
export type Answer = { "ask": "catalogue", "ok": Catalogue } | { "ask": "seconds", "ok": number | null } | { "ask": "read", "ok": unknown } | { "ask": "edit", "ok": string | null } | { "ask": "check", "ok": string | null } | { "ask": "compare", "ok": Compared } | { "ask": "replay", "ok": Recorded } | { "ask": "start", "ok": FileReading } | { "ask": "challenge", "ok": Grade };

export type Attempt = { "challenge": "be-the-watermark", closes: Array<number>, } | { "challenge": "break-it", moved: Moved | null, } | { "challenge": "meet-the-goal", kind: string, parameter: string, value: string, round: number, };

export type Band = { low: string, high: string,
/**
 * How far each end is above the truth, or else above the interval's middle. The viewer has one scale for all.
 */
offsets: [number, number], holds: boolean,
/**
 * Such as `Its 95% interval, 49 to 56, holds the truth.`
 */
sentence: string, };

export type Catalogue = { glossary: Glossary, kinds: Array<Kind>, };

export type Clock = "seconds" | "elapsed" | "time_of_day" | "weekday" | "date";

/**
 * Red, green and blue.
 */
export type Colour = [number, number, number];

export type Compared = { comparison: Comparison, summary_csv: string, notes: Array<string>, warnings: Array<string>, };

export type Comparison = { title: string, axes: [ScoreAxis, ScoreAxis], is_sampled: boolean,
/**
 * The first of `all_variants`.
 */
variants: Array<Variant>, all_variants: number, };

/**
 * A column of the scorecard.
 */
export type Cost = { score: string, title: string, meaning: string, };

export type Curve = {
/**
 * With its family.
 */
name: string, family: string, own_name: string,
/**
 * What its name is marked with, such as ` + numbers`.
 */
marks: string,
/**
 * The score that is its latency in a verdict.
 */
waiting: string, style: Style, best: number, points: Array<Point>, };

/**
 * A null value removes what the path leads to. A position past the end of a list adds to it.
 */
export type Edit = { path: Array<PathStep>, value: unknown, };

/**
 * Why readers are told of a window.
 */
export type EmissionKind = "result" | "correction" | "adjustment" | "retraction" | "flush";

export type FamilyTerm = { title: string, colour: Colour, };

/**
 * What became of an event. Each has exactly one fate.
 */
export type Fate = "on_time" | "corrected" | "quarantined" | "forwarded" | "dropped" | "partial" | "duplicate" | "outside";

export type FaultyLine = { number: number, fault: string, };

/**
 * A file's columns, and either the scenario for it or why there is none.
 */
export type FileReading = { columns: Array<string>, number_columns: Array<string>,
/**
 * By its key in `[trace]`, the column that a role has or would get.
 */
taken: Partial<Record<string, string>>, scenario: string | null, refusal: string | null,
/**
 * How many events it has and how late they are, and then what was inferred.
 */
notes: Array<string>, warnings: Array<string>, };

/**
 * The state of a track after a step, and what has happened since the step before.
 */
export type Frame = {
/**
 * Whether this track has a reason to stop here. If not, the step is there for another's sake.
 */
is_own: boolean, watermark: number | null, trail?: number, held: number, waits_for?: string, fates: Array<Handled>, open: Array<OpenWindow>,
/**
 * The latest of each window.
 */
emissions: Array<TrackEmission>, deeds: Array<Phrase>, };

/**
 * The names, units and colours that every comparison shares.
 */
export type Glossary = { scores: Array<ScoreTerm>, families: { [key in string]: FamilyTerm }, };

export type Grade = {
/**
 * What to show the player.
 */
scenario: string,
/**
 * Out of 100. `None` while there is nothing to judge.
 */
points: number | null,
/**
 * How they came about.
 */
lines: Array<string>, };

/**
 * An event, by its row in the stream, with its fate.
 */
export type Handled = { row: number, fate: Fate, };

export type Kind = { name: string, family: string, summary: string, parameters: Array<Parameter>, };

export type MissedEvent = { row: number, name: string, time: number, arrival: number, delay: string, fate: string, };

/**
 * An event, by its position in the scenario's rows, and its new times in seconds.
 */
export type Moved = { event: number, time: number, arrival: number, };

export type Offer = { title: string, focus: number, };

export type OpenWindow = {
/**
 * Its position among the track's windows.
 */
window: number, value: string, };

/**
 * A lane's `[[handler]]`, and its position among that one's settings.
 */
export type Origin = { table: number, position: number, };

export type Parameter = { name: string,
/**
 * Empty unless it takes one of a few words.
 */
choices: Array<string>, help: string, default: string | null, };

export type PathStep = number | string;

/**
 * Something that a handler did, to follow its name.
 */
export type Phrase = { text: string,
/**
 * It follows the text, unless the truth is hidden.
 */
judgement?: string,
/**
 * With many lanes, it is too much to tell.
 */
is_aside: boolean, };

export type Point = { setting: number, label: string,
/**
 * The numbers among its swept values, by which it sorts. By their labels, 1.024s would stand before 100ms.
 */
place: Array<number>, tag: string, mean: Scores, interval: Scores, meets_goal: boolean, is_on_frontier: boolean, is_doubtful: boolean, doubts: Array<string>, };

export type Problem = { message: string,
/**
 * If it is in a line of the scenario.
 */
at?: FaultyLine, };

export type Recorded = { replay: Replay,
/**
 * One for each lane.
 */
origins: Array<Origin>, settings: number, warnings: Array<string>, };

/**
 * What comes in place of an answer.
 */
export type Refusal = { error: Problem, };

export type Replay = { query: string, short_query: string, query_note: string | null, is_pattern: boolean,
/**
 * What makes a result good, such as `within 1%`. It is null if only an exact one is.
 */
closeness: string | null, confidence: number,
/**
 * The settings to show first, and what each scored on this stream.
 */
shown: Array<number>, scores: Array<Scores>, offers: Array<Offer>, stretches: Array<Stretch>, };

export type ReplayStep = { at: number, arrived: number,
/**
 * The row of the event that arrives, if one does.
 */
row?: number,
/**
 * Whether it is the end of the stream, which may be long after the last event.
 */
is_stop: boolean,
/**
 * What sets it off.
 */
occasion: string, };

export type Report = { glossary: Glossary, comparison: Comparison,
/**
 * One for each variant.
 */
replays: Array<Replay>, };

export type Request = { "ask": "catalogue" } | { "ask": "seconds", text: string, } | { "ask": "read", scenario: string, } | { "ask": "edit", scenario: string, edits: Array<Edit>, } | { "ask": "check", scenario: string, } | { "ask": "compare", scenario: string, } | { "ask": "replay", scenario: string, variant: number, shown?: Array<number>, focus?: number,
/**
 * How many windows a stretch has.
 */
windows: number, } | { "ask": "start", file: string, keys: Record<string, string>, } | { "ask": "challenge", seed: number, attempt: Attempt, };

export type ScoreAxis = { score: string,
/**
 * `None` leaves it to the data.
 */
log: boolean | null, };

export type ScoreTerm = { name: string, title: string, unit: Unit, more_is_better: boolean, };

/**
 * A value for each score; `None` for a score over no windows.
 */
export type Scores = Array<number | null>;

export type StreamEvent = { row: number,
/**
 * Its line in the scenario, if it is written there.
 */
line?: number, number: string, name: string,
/**
 * What the query sees of it, in a few characters.
 */
face: string,
/**
 * Its position among the stretch's sources.
 */
source?: number,
/**
 * If not, it is there for what its arrival set off, and no track has its fate.
 */
is_followed: boolean, time: number, arrival: number, };

/**
 * All times in it are seconds since `origin`, as JavaScript's numbers cannot hold a date in nanoseconds.
 */
export type Stretch = { focus: number, earlier: number | null, later: number | null,
/**
 * Whether it has every scored window, and all their events.
 */
is_whole: boolean,
/**
 * How many events of such a stream lie in its warm-up and its cool-down, and are not drawn.
 */
unscored_events: number,
/**
 * In seconds on the stream's clock.
 */
origin: number, clock: Clock, clock_note: string,
/**
 * The key that is followed, if not all are.
 */
key: string | null, keys: number,
/**
 * Empty unless there are a few, which can be told apart by colour.
 */
sources: Array<string>,
/**
 * What an event's face shows, if that is not simply its value.
 */
face_meaning: string | null, start: number, end: number,
/**
 * How many events arrive meanwhile, drawn or not.
 */
arrivals: number, events: Array<StreamEvent>,
/**
 * Each track has a frame for each.
 */
steps: Array<ReplayStep>, tracks: Array<Track>, };

export type Style = { colour: Colour,
/**
 * Zero for no line.
 */
width: number, marker: Array<[number, number]>,
/**
 * The marker's radius; zero for none.
 */
size: number, filled: boolean, };

export type Track = { setting: number, label: string,
/**
 * The name that the scenario gives its handler, or else its kind.
 */
handler: string, family: string,
/**
 * Its kind and all its parameters, as the scenario gives them.
 */
kind: string, arguments: string,
/**
 * What it uses besides the events, such as ` + numbers`, unless its name says so.
 */
marks: string, has_key_watermarks: boolean, leaves_out_windows: boolean, windows: Array<TrackWindow>, frames: Array<Frame>, };

export type TrackEmission = { window: number, kind: EmissionKind, at: number, revision: number,
/**
 * It is null for a retraction.
 */
value: string | null,
/**
 * Within the tolerance, and exact.
 */
is_good: boolean, is_exact: boolean, band?: Band, };

/**
 * A window under one setting.
 */
export type TrackWindow = { name: string,
/**
 * For narrow boxes, the longest first.
 */
short_names: Array<string>, key: string, start: number, end: number,
/**
 * If its values are one field of a bar, that field's name.
 */
field?: string,
/**
 * It is null if it is not a true window.
 */
truth: string | null, is_scored: boolean,
/**
 * What became of it and why, a sentence each.
 */
account: Array<string>, missed_count: number, missed: Array<MissedEvent>, };

export type Unit = "seconds" | "share" | "number";

export type Variant = { label: string, subject: string,
/**
 * A sentence each. The first is the answer.
 */
headline: Array<string>, goal: string, costs: Array<Cost>, confidence: number, winner: number | null,
/**
 * The settings to replay first.
 */
shown: Array<number>,
/**
 * What the marks on the names mean.
 */
notes: Array<string>, remarks: Array<string>, warnings: Array<string>, curves: Array<Curve>,
/**
 * For each score that has a bound, its corners: a latency and that score.
 */
hindsight: { [key in string]: Array<[number, number]> }, };
