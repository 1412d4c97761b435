//! `report.html`: one file that needs no network. It draws what Rust recorded, and simulates nothing.
//!
//! `viewer.js` and `viewer.css` are built from `web/`.

use straggler_core::error::shortened;

use super::view::{Comparison, Glossary, Report};
use crate::experiment::Layout;
use crate::experiment::findings::Findings;
use crate::replay::Replay;

/// Users' text for HTML.
fn escaped(text: &str) -> String {
    shortened(text, 600).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn page(layout: &Layout, findings: &[Findings<'_>], replays: &[Replay]) -> String {
    let data = Report { glossary: Glossary::default(), comparison: Comparison::of(layout, findings), replays };
    format!(
        include_str!("page.html"),
        title = escaped(&layout.title),
        headline = escaped(&findings.first().map(Findings::headline).unwrap_or_default()),
        style = include_str!("viewer.css"),
        // No `<` may reach the parser, which would end the script at a key such as `</script>`.
        data = serde_json::to_string(&data).expect("its keys are text").replace('<', "\\u003c"),
        script = include_str!("viewer.js"),
    )
}
