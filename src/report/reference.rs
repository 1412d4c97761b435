//! The handlers and their parameters, from their own declarations.

use straggler_core::kind::{COMMON, Parameter};

use crate::registry::Registry;

fn cells(parameter: &Parameter) -> [String; 4] {
    let default =
        parameter.default.clone().unwrap_or_else(|| if parameter.required { "required" } else { "optional" }.into());
    [parameter.name.clone(), parameter.of.describe(), default, parameter.help.clone()]
}

/// For the terminal, or as Markdown for the manual.
pub fn handlers(registry: &Registry, markdown: bool) -> String {
    let kinds = registry
        .kinds()
        .map(|kind| (format!("{} ({})", kind.name, kind.family.name()), kind.summary.as_str(), &kind.parameters[..]));
    let mut text = String::new();
    for (title, summary, parameters) in
        kinds.chain([("Every handler".into(), "The late policy and duplicates", &COMMON[..])])
    {
        let rows = parameters.iter().map(cells);
        if markdown {
            text += &format!("\n## {title}\n\n{summary}.\n");
            if !parameters.is_empty() {
                text += "\n| Parameter | Type | Default | Meaning |\n|---|---|---|---|\n";
            }
            text.extend(rows.map(|[name, of, default, help]| format!("| `{name}` | {of} | {default} | {help} |\n")));
        } else {
            text += &format!("{title}: {summary}\n");
            text.extend(rows.map(|[name, of, default, help]| format!("    {name:<11} {help} [{of}; {default}]\n")));
            text += "\n";
        }
    }
    text
}
