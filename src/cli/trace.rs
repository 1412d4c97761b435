//! The flags that say how to read a trace. Each is the `[trace]` key of the same name.

use std::path::PathBuf;

use straggler_core::error::Result;

use crate::tools::TraceRequest;

macro_rules! trace_flags {
    ($($(#[doc = $help:literal])* $key:ident $value:literal,)*) => {
        #[derive(clap::Args)]
        pub(super) struct TraceArgs {
            /// A file, a folder or a glob, of CSV, JSON, Parquet, Arrow or xlsx; `-` is standard input
            #[arg(required = true)]
            trace: Vec<PathBuf>,
            $(
                $(#[doc = $help])*
                #[arg(long, value_name = $value, help_heading = "Reading the trace")]
                $key: Option<String>,
            )*
            /// Keeps the rows with COLUMN=VALUE, or with COLUMN!=VALUE. Several must all hold
            #[arg(long = "where", value_name = "CONDITION", help_heading = "Reading the trace")]
            conditions: Vec<String>,
        }

        impl TraceArgs {
            pub fn request(self) -> Result<TraceRequest> {
                let single = [$((stringify!($key), self.$key)),*];
                let single = single.into_iter().filter_map(|(key, value)| Some((key, value?)));
                let conditions = self.conditions.into_iter().map(|condition| ("where", condition));
                TraceRequest::of_files(self.trace, single.chain(conditions).collect())
            }
        }
    };
}

trace_flags! {
    /// When each event happened [default: by the usual names]
    event_time "COLUMN",
    /// When it arrived [default: by the usual names]
    arrival_time "COLUMN",
    /// Who sent it. This and the next six default to the column of their own name; "" turns one off. Failing `source`, it is `partition`
    source "COLUMN",
    /// What windows are kept apart by
    key "COLUMN",
    /// What is aggregated
    value "COLUMN",
    /// The volume, for ohlc
    volume "COLUMN",
    /// What a re-sent event shares with its original
    id "COLUMN",
    /// Its number among its source's events
    sequence "COLUMN",
    /// True for rows that are heartbeats and not events
    heartbeat "COLUMN",
    /// The order in which each source's rows were read [default: `offset`, beside a `partition`]
    order "COLUMN",
    /// Keeps the rows that arrive at this time or later, such as 2024-03-05T14:00:00Z
    from "TIME",
    /// Keeps the rows that arrive before this time
    until "TIME",
    /// The unit of numeric times: ns, us, ms, s, m, h, d or w [default: inferred]
    unit "UNIT",
    /// The unit of the event times alone
    event_unit "UNIT",
    /// The unit of the arrival times alone
    arrival_unit "UNIT",
    /// A strptime pattern, such as '%d/%m/%y %H:%M'
    time_format "PATTERN",
    /// The order in dates such as 01/02/2024 [default: inferred]
    date_order "dmy|mdy",
    /// The decimal mark [default: inferred]
    decimal "point|comma",
    /// The text's encoding, such as windows-1252 or shift_jis [default: inferred]
    encoding "LABEL",
    /// The time zone of stamps that have no offset, such as America/New_York [default: UTC]
    zone "ZONE",
    /// The path of the events in a JSON document, or the sheet of a workbook [default: inferred]
    records "PATH",
    /// What to do with an unusable row [default: error]
    bad_rows "error|skip",
}
