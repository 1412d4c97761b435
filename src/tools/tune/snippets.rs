//! Durations, names and the reading of an event's time, in each engine's language. A user's name is always quoted.

use straggler_core::time::{DAY, MILLISECOND, Nanos, SECOND};
use straggler_core::units::decimal;
use straggler_trace::{Spelling, TimeField};

pub(super) fn millis(nanos: Nanos) -> Nanos {
    nanos / MILLISECOND
}

pub(super) fn java_duration(nanos: Nanos) -> String {
    format!("Duration.ofMillis({}{})", millis(nanos), if millis(nanos) > i32::MAX.into() { "L" } else { "" })
}

/// A day-time interval of Flink SQL, whose leading field has two digits unless told otherwise.
pub(super) fn sql_interval(nanos: Nanos) -> String {
    let (whole, days) = (nanos / SECOND, nanos / DAY);
    if whole < 100 {
        return format!("INTERVAL '{}' SECOND", decimal(nanos, SECOND));
    }
    let precision = if days < 100 { String::new() } else { format!("({})", days.ilog10() + 1) };
    let hours = whole / 3600 % 24;
    let minutes = whole / 60 % 60;
    let millis = nanos / MILLISECOND % 1000;
    format!("INTERVAL '{days} {hours:02}:{minutes:02}:{:02}.{millis:03}' DAY{precision} TO SECOND", whole % 60)
}

/// A string in Java, Python or Jinja. Java reads `\u000a` as a line's end, even there.
pub(super) fn literal(text: &str, quote: char) -> String {
    let escaped = text.chars().map(|c| match c {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        _ if c == '\\' || c == quote => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}

/// A column in the SQL of Flink or Spark.
fn backquoted(path: &[String]) -> String {
    let steps: Vec<_> = path.iter().map(|step| format!("`{}`", step.replace('`', "``"))).collect();
    steps.join(".")
}

/// Milliseconds since 1970, from the Jackson `JsonNode` that is named `event`.
pub(super) fn java_time(field: &TimeField) -> String {
    let step = |(depth, step): (usize, &String)| match step.parse::<u16>() {
        Ok(index) if depth > 0 => format!(".get({index})"),
        _ => format!(".get({})", literal(step, '"')),
    };
    let node = format!("event{}", field.path.iter().enumerate().map(step).collect::<String>());
    let iso = format!("parse({node}.asText().replace(' ', 'T'))");
    match &field.spelling {
        Spelling::Count(MILLISECOND) => format!("{node}.asLong()"),
        Spelling::Count(unit @ ..MILLISECOND) => format!("{node}.asLong() / {}", MILLISECOND / unit),
        Spelling::Count(unit) => {
            format!("new BigDecimal({node}.asText()).multiply(new BigDecimal({})).longValue()", millis(*unit))
        }
        Spelling::Instant => format!("OffsetDateTime.{iso}.toInstant().toEpochMilli()"),
        Spelling::Local(zone) => {
            format!("LocalDateTime.{iso}.atZone(ZoneId.of({})).toInstant().toEpochMilli()", literal(zone, '"'))
        }
        Spelling::Other => format!("yourParser({node}.asText())"),
    }
}

/// The type to declare the column with, unless it is a number. Flink's JSON format cannot read an offset into a
/// timestamp, and needs an option for a `T`, so ISO text stays text.
pub(super) fn sql_type(field: &TimeField) -> Option<&'static str> {
    match field.spelling {
        Spelling::Count(_) => None,
        _ if !field.is_typed => Some("STRING"),
        Spelling::Local(_) => Some("TIMESTAMP(3)"),
        Spelling::Instant | Spelling::Other => Some("TIMESTAMP_LTZ(3)"),
    }
}

/// A `TIMESTAMP_LTZ(3)`, from a column of [`sql_type`].
pub(super) fn sql_time(field: &TimeField) -> String {
    // SQL has no escapes in a name, and a control character must not reach a terminal.
    let column = straggler_core::error::shortened(&backquoted(&field.path), usize::MAX);
    let parsed = |text: &str| format!("CAST(REPLACE({text}, 'T', ' ') AS TIMESTAMP(3))");
    let in_zone = |local: &str, zone: &str| {
        let pattern = "'yyyy-MM-dd HH:mm:ss.SSS'";
        format!("TO_TIMESTAMP_LTZ(DATE_FORMAT({local}, {pattern}), {pattern}, {zone})")
    };
    let millis = match &field.spelling {
        Spelling::Count(MILLISECOND) => column,
        Spelling::Count(unit @ ..MILLISECOND) => format!("{column} / {}", MILLISECOND / unit),
        Spelling::Count(unit) => format!("CAST({column} AS DECIMAL(24, 9)) * {}", millis(*unit)),
        Spelling::Local(zone) if field.is_typed => return in_zone(&column, &format!("'{zone}'")),
        Spelling::Local(zone) => return in_zone(&parsed(&column), &format!("'{zone}'")),
        Spelling::Instant if !field.is_typed => {
            let offset = "'(Z|[+-]..:..)$'";
            let local = parsed(&format!("REGEXP_REPLACE({column}, {offset}, '')"));
            return in_zone(&local, &format!("REGEXP_EXTRACT({column}, {offset}, 1)"));
        }
        Spelling::Other if !field.is_typed => return format!("your_parser({column})"),
        Spelling::Instant | Spelling::Other => return format!("CAST({column} AS TIMESTAMP_LTZ(3))"),
    };
    format!("TO_TIMESTAMP_LTZ(CAST({millis} AS BIGINT), 3)")
}

/// PySpark's functions are `F`.
pub(super) fn spark_column(path: &[String]) -> String {
    format!("F.col({})", literal(&backquoted(path), '"'))
}

/// A timestamp column of PySpark.
pub(super) fn spark_time(field: &TimeField) -> String {
    let column = spark_column(&field.path);
    match &field.spelling {
        _ if field.is_record_timestamp => spark_column(&["timestamp".into()]),
        Spelling::Count(MILLISECOND) => format!("F.timestamp_millis({column}.cast(\"long\"))"),
        Spelling::Count(1_000) => format!("F.timestamp_micros({column}.cast(\"long\"))"),
        Spelling::Count(1) => {
            format!("F.timestamp_micros(F.floor({column}.cast(\"decimal(20, 0)\") / 1000).cast(\"long\"))")
        }
        Spelling::Count(unit) => format!("F.timestamp_seconds({column}.cast(\"decimal(20, 6)\") * {})", unit / SECOND),
        Spelling::Instant => format!("{column}.cast(\"timestamp\")"),
        Spelling::Local(zone) => {
            let suffix = literal(&format!(" {zone}"), '"');
            format!("F.concat({column}.cast(\"string\"), F.lit({suffix})).cast(\"timestamp\")")
        }
        Spelling::Other => format!("your_parser({column})"),
    }
}

/// The words that DuckDB does not take for a column's name. Other databases reserve much the same.
const RESERVED: &str = "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by \
    case cast check collate collation column concurrently constraint create cross default deferrable desc describe \
    distinct do else end except false fetch for foreign freeze from full glob group having ilike in initially inner \
    intersect into is isnull join lambda lateral leading left like limit natural not notnull null offset on only or \
    order outer overlaps pivot placing positional primary qualify references returning right select semi show similar \
    some summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic \
    verbose when where window with";

/// A warehouse's column. A plain name gets no quotes, as they would make its case matter.
pub(super) fn sql_column(field: &TimeField) -> String {
    let name = field.path.last().map_or("", String::as_str);
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(name));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str, spelling: Spelling, is_typed: bool) -> TimeField {
        TimeField { path: vec![name.into()], is_record_timestamp: false, spelling, is_typed }
    }

    fn dbt_column(field: &TimeField) -> String {
        literal(&sql_column(field), '\'')
    }

    #[test]
    fn long_sql_intervals_keep_within_their_fields() {
        assert_eq!(sql_interval(306 * MILLISECOND), "INTERVAL '0.306' SECOND");
        assert_eq!(sql_interval(3_723_004 * MILLISECOND), "INTERVAL '0 01:02:03.004' DAY TO SECOND");
        assert_eq!(sql_interval(182 * DAY), "INTERVAL '182 00:00:00.000' DAY(3) TO SECOND");
    }

    /// The real engines refused both of the plainer forms.
    #[test]
    fn a_reserved_name_is_quoted_for_dbt_and_an_offset_is_read_from_text_in_flink_sql() {
        let field = |name: &str, is_typed| named(name, Spelling::Instant, is_typed);
        assert_eq!(["Order", "ordered"].map(|name| dbt_column(&field(name, true))), [r#"'"Order"'"#, "'ordered'"]);
        assert_eq!(
            [false, true].map(|is_typed| sql_type(&field("t", is_typed))),
            ["STRING", "TIMESTAMP_LTZ(3)"].map(Some)
        );
        assert!(sql_time(&field("t", false)).ends_with("REGEXP_EXTRACT(`t`, '(Z|[+-]..:..)$', 1))"));
        assert_eq!(sql_time(&field("t", true)), "CAST(`t` AS TIMESTAMP_LTZ(3))");
    }

    #[test]
    fn a_name_cannot_leave_its_quotes() {
        let field = named("a\"'`\\\n", Spelling::Count(MILLISECOND), false);
        assert_eq!(java_time(&field), r#"event.get("a\"'`\\\n").asLong()"#);
        assert_eq!(sql_time(&field), r#"TO_TIMESTAMP_LTZ(CAST(`a"'``\ ` AS BIGINT), 3)"#);
        assert_eq!(spark_time(&field), r#"F.timestamp_millis(F.col("`a\"'``\\\n`").cast("long"))"#);
        assert_eq!(dbt_column(&field), r#"'"a""\'`\\\n"'"#);
    }
}
