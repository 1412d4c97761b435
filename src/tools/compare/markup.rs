//! Keeps text as text in Markdown and in LaTeX.

pub(super) fn markdown_text(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>|&~#$!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A table whose columns from `first_number` on are aligned to the right. The `rows` are Markdown already.
pub(super) fn markdown_table(header: &[String], rows: &[Vec<String>], first_number: usize) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rule: String = (0..header.len()).map(|column| if column < first_number { "---|" } else { "--:|" }).collect();
    format!(
        "{}|{rule}\n{}",
        line(&Vec::from_iter(header.iter().map(|name| markdown_text(name)))),
        rows.iter().map(|row| line(row)).collect::<String>()
    )
}

pub(super) fn latex_text(text: &str) -> String {
    let escaped = |c| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '"' => "''".into(),
        '±' => r"$\pm$".into(),
        '×' => r"$\times$".into(),
        '°' => r"$^\circ$".into(),
        'µ' => r"$\mu$".into(),
        '–' => "{--}".into(),
        '…' => r"\ldots{}".into(),
        // Braces keep two hyphens from becoming a dash, and a bracket from being an argument of the line break before it.
        '-' | '[' | '*' | '`' => format!("{{{c}}}"),
        c => c.into(),
    };
    text.chars().map(escaped).collect()
}

/// The notes under a table, as a paragraph.
pub(super) fn latex_notes(notes: &[String]) -> String {
    if notes.is_empty() {
        String::new()
    } else {
        format!("\\par\\smallskip\\noindent {}\\par", latex_text(&notes.join(" ")))
    }
}
