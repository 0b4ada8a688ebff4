//! Takes what a Google, NumPy or reST docstring says of each parameter out of the rest.

use std::collections::HashMap;

const SECTIONS: [&str; 9] = [
    "args",
    "arguments",
    "parameters",
    "params",
    "keyword args",
    "keyword arguments",
    "other parameters",
    "attributes",
    "inputs",
];

#[derive(Default)]
pub struct Docstring {
    /// The first paragraph, on one line.
    pub summary: String,
    /// All but the `Category:` line and the entries of known parameters.
    pub description: String,
    pub category: Option<String>,
    entries: HashMap<String, Entry>,
}

#[derive(Default)]
struct Entry {
    kind: String,
    text: String,
}

/// The first line of an entry. The lines indented below it continue its text.
struct Head<'t> {
    names: &'t str,
    kind: &'t str,
    text: &'t str,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Google,
    NumPy,
}

impl Docstring {
    pub fn parse(text: &str, is_parameter: impl Fn(&str) -> bool) -> Self {
        let text = text.replace('\t', "    ");
        let lines = dedent(&text);
        let mut docstring = Self::default();
        let mut kept: Vec<&str> = Vec::new();
        // The open section of parameters, and its heading until an entry that stays needs it.
        let (mut section, mut heading): (Option<(Style, usize)>, &[&str]) = (None, &[]);
        let mut at = 0;
        while let Some(&line) = lines.get(at) {
            let underlined = lines.get(at + 1).is_some_and(|next| is_underline(next));
            let title = line.trim().trim_end_matches(':').to_lowercase();
            let ends_section = |(style, margin)| match style {
                _ if line.is_empty() => false,
                Style::NumPy => underlined,
                Style::Google if indent(line) != margin => indent(line) < margin,
                // Some people do not indent the entries under their heading.
                Style::Google => !section_head(line.trim(), style)
                    .is_some_and(|head| is_parameter(head.names.trim())),
            };
            if section.is_some_and(ends_section) {
                (section, heading) = (None, &[]);
            }
            if SECTIONS.contains(&title.as_str()) && (underlined || line.ends_with(':')) {
                heading = &lines[at..=at + usize::from(underlined)];
                section =
                    Some((if underlined { Style::NumPy } else { Style::Google }, indent(line)));
                at += heading.len();
                continue;
            }
            at += 1;
            let head = rest_head(line.trim()).or_else(|| section_head(line.trim(), section?.0));
            if let Some(head) = head.filter(|head| names(head.names).all(&is_parameter)) {
                let below = lines[at..]
                    .iter()
                    .take_while(|next| next.is_empty() || indent(next) > indent(line));
                let mut below: Vec<&str> = below.map(|next| next.trim()).collect();
                below.truncate(
                    below.iter().rposition(|next| !next.is_empty()).map_or(0, |last| last + 1),
                );
                at += below.len();
                docstring.add(&head, &below);
            } else if let Some(category) =
                category_in(line, &is_parameter).filter(|_| docstring.category.is_none())
            {
                docstring.category = Some(category.to_owned());
            } else if !line.is_empty() {
                kept.extend(std::mem::take(&mut heading));
                kept.push(line);
            } else if kept.last().is_some_and(|last| !last.is_empty()) {
                kept.push(line);
            }
        }
        let summary = kept.iter().take_while(|line| !line.is_empty() && !line.starts_with(':'));
        docstring.summary = summary.map(|line| line.trim()).collect::<Vec<_>>().join(" ");
        docstring.description = kept.join("\n").trim().to_owned();
        docstring
    }

    /// Takes over what another docstring says of the parameters that this one does not describe.
    pub fn add_entries_of(&mut self, other: Self) {
        for (name, entry) in other.entries {
            self.entries.entry(name).or_insert(entry);
        }
    }

    pub fn about(&self, parameter: &str) -> &str {
        self.entries.get(parameter).map_or("", |entry| &entry.text)
    }

    /// The type as the docstring words it: `float, optional`.
    pub fn type_of(&self, parameter: &str) -> &str {
        self.entries.get(parameter).map_or("", |entry| &entry.kind)
    }

    fn add(&mut self, head: &Head, below: &[&str]) {
        let lines = std::iter::once(head.text.trim()).chain(below.iter().copied());
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        for name in names(head.names).take(32) {
            let entry = self.entries.entry(name.to_owned()).or_default();
            if entry.kind.is_empty() {
                entry.kind = head.kind.trim().to_owned();
            }
            if entry.text.is_empty() {
                entry.text.clone_from(&text);
            }
        }
    }
}

/// The first line follows the quotes, so it has no say in the margin.
fn dedent(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let margin =
        lines.iter().skip(1).filter(|line| !line.is_empty()).map(|line| indent(line)).min();
    for (index, line) in lines.iter_mut().enumerate() {
        *line = if index == 0 {
            line.trim_start()
        } else {
            line.get(margin.unwrap_or(0)..).unwrap_or("")
        };
    }
    lines
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_underline(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().chars().all(|mark| mark == '-' || mark == '=')
}

/// An indented `category:` describes a value, as does one that names a parameter.
fn category_in(line: &str, is_parameter: impl Fn(&str) -> bool) -> Option<&str> {
    let (label, category) = line.split_once(':')?;
    let is_label = label.trim_start() == "Category"
        || (label.eq_ignore_ascii_case("category") && !is_parameter(label));
    Some(category.trim()).filter(|category| is_label && !category.is_empty())
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(|name| name.trim_matches([' ', '*', '\\', '`', '-']))
}

/// `:param float span: text` and `:type span: float`.
fn rest_head(line: &str) -> Option<Head<'_>> {
    let (field, text) = line.strip_prefix([':', '@'])?.split_once(':')?;
    let (tag, subject) = field.trim_end().split_once(' ')?;
    let (kind, names) = subject.rsplit_once(' ').unwrap_or(("", subject));
    match tag {
        "param" | "parameter" | "arg" | "argument" | "key" | "keyword" | "ivar" => {
            Some(Head { names, kind, text })
        }
        "type" => Some(Head { names, kind: text, text: "" }),
        _ => None,
    }
}

/// Google's `span (float): text`, and NumPy's `span, load : float`.
fn section_head(line: &str, style: Style) -> Option<Head<'_>> {
    if style == Style::NumPy {
        let (names, kind) = line.split_once(':').unwrap_or((line, ""));
        return Some(Head { names, kind, text: "" });
    }
    let (names, rest) = line.split_at(line.find(['(', ':'])?);
    let (kind, text) = match rest.strip_prefix('(') {
        Some(rest) => rest.split_once("):").or_else(|| rest.split_once(") :"))?,
        None => ("", &rest[1..]),
    };
    Some(Head { names, kind, text })
}
