//! A function's help text, and what it says of the function and its parameters.

use std::{collections::HashMap, sync::LazyLock};

use functray_matlab_syntax::{Comment, Function, Syntax};
use regex::Regex;

use super::texinfo;

/// A longer first sentence is cut to make the title.
const TITLE_LETTERS: usize = 80;

pub struct Help {
    pub title: String,
    pub description: String,
    pub category: Option<String>,
    /// There is help text, so the description is more than a stand-in.
    pub is_written: bool,
    /// What each line of the form `name - text` says, by the name in lower case.
    entries: HashMap<String, String>,
}

impl Help {
    pub fn of(syntax: &Syntax, function: &Function, name: &str) -> Self {
        Self::from_lines(&help_lines(syntax, function.header, function.body.start), name)
    }

    pub fn of_class(syntax: &Syntax, name: &str) -> Self {
        Self::from_lines(&help_lines(syntax, 0, 1), name)
    }

    /// A class's help, followed by its constructor's.
    pub fn followed_by(mut self, other: Self) -> Self {
        if !self.is_written {
            return other;
        }
        if other.is_written && other.description != self.description {
            self.description = format!("{}\n\n{}", self.description, other.description);
        }
        self.entries.extend(other.entries);
        self
    }

    fn from_lines(lines: &[&str], name: &str) -> Self {
        let (usage, text) = match lines.iter().position(|line| line.contains("-*- texinfo -*-")) {
            Some(marker) => texinfo::to_plain(&lines[marker + 1..]),
            None => (String::new(), lines.join("\n")),
        };
        let (categories, lines): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| category(line).is_some());
        let own_name = name.rsplit('.').next().unwrap_or(name);
        // In a package, the H1 line may open with the whole name.
        let is_in_full = text.trim_start().starts_with(name);
        let description = tidy(&lines, if is_in_full { name } else { own_name });
        let title = title(&description, usage.is_empty()).unwrap_or_else(|| name.to_owned());
        let entries = entries(&lines);
        let is_written = !description.is_empty() || !usage.is_empty();
        let description = match (description.is_empty(), usage.is_empty()) {
            (true, true) => format!("Calls {name}."),
            (false, true) => description,
            _ => format!("{description}\n\nUsage:\n{usage}").trim().to_owned(),
        };
        let category = categories.first().and_then(|line| category(line)).map(str::to_owned);
        Self { title, description, category, is_written, entries }
    }

    pub fn about(&self, parameter: &str) -> Option<&str> {
        self.entries.get(&parameter.to_lowercase()).map(String::as_str)
    }
}

/// A comment's line without its marks.
pub fn uncommented<'a>(comment: &Comment<'a>) -> &'a str {
    comment.text.trim_start_matches(['%', '#']).trim_end()
}

fn category(line: &str) -> Option<&str> {
    let (label, value) = line.split_once(':')?;
    Some(value.trim())
        .filter(|value| label.trim().eq_ignore_ascii_case("category") && !value.is_empty())
}

/// MATLAB's help follows the `function` line or the `arguments` blocks. Octave's comes before.
/// `header` and `body` are positions of statements.
fn help_lines<'a>(syntax: &Syntax<'a>, header: usize, body: usize) -> Vec<&'a str> {
    let line_of =
        |statement: usize| syntax.statements.get(statement).map_or(usize::MAX, |it| it.line());
    let last_line_of =
        |statement: usize| syntax.statements[statement].tokens.last().map_or(0, |it| it.line);
    let block_between = |after: usize, before: usize| {
        let range = |line| syntax.comments.partition_point(|comment| comment.line < line);
        let comments = syntax.comments.get(range(after + 1)..range(before))?;
        let blocks = comments.chunk_by(|one, next| one.line + 1 == next.line);
        let lines = |block: &[Comment<'a>]| {
            let is_text = |it: &&Comment| {
                it.alone
                    && !["%#", "#!", "%!"]
                        .iter()
                        .any(|pragma| it.text.starts_with(pragma) && !it.text.starts_with("%# "))
            };
            block.iter().filter(is_text).map(uncommented).collect::<Vec<_>>()
        };
        blocks.map(lines).find(|lines| is_help(lines))
    };
    let before = block_between(header.checked_sub(1).map_or(0, last_line_of), line_of(header));
    let is_texinfo = before.iter().flatten().any(|line| line.contains("-*- texinfo -*-"));
    let after = || block_between(last_line_of(header), line_of(header + 1));
    let after_arguments = || block_between(last_line_of(body - 1), line_of(body));
    let lines = if is_texinfo || (syntax.octave_only.is_some() && header == 0) {
        before.or_else(after)
    } else {
        after().or(before)
    };
    lines.or_else(after_arguments).unwrap_or_default()
}

fn is_help(lines: &[&str]) -> bool {
    let first =
        lines.iter().map(|line| line.trim()).find(|line| line.contains(char::is_alphabetic));
    first.is_some_and(|first| !is_legal_notice(first) && !first.starts_with("Author"))
}

fn is_legal_notice(line: &str) -> bool {
    let openings = [
        "Copyright",
        "COPYRIGHT",
        "(C)",
        "(c)",
        "©",
        "SPDX-",
        "This program is free",
        "This file is part of",
    ];
    openings.iter().any(|opening| line.trim_start().starts_with(opening))
}

/// The text without rules, notices, spare indentation, or the name that opens an H1 line.
fn tidy(lines: &[&str], name: &str) -> String {
    let is_rule =
        |line: &&str| line.trim().len() > 3 && line.chars().all(|it| " -=*%#_".contains(it));
    let lines = lines.iter().copied().filter(|line| !is_rule(line) && !is_legal_notice(line));
    let lines: Vec<_> = lines.skip_while(|line| line.trim().is_empty()).collect();
    let Some((first, rest)) = lines.split_first() else { return String::new() };
    let first = first.trim();
    let (word, summary) = first.split_once([' ', '\t', ':']).unwrap_or((first, ""));
    // In "Add two numbers" for add.m, the name is a part of the sentence.
    let is_label = word.eq_ignore_ascii_case(name)
        && (word == word.to_uppercase()
            || word == name
            || !summary.starts_with(char::is_lowercase))
        && !summary.trim_start().starts_with('(')
        && !summary.starts_with("is ");
    let mut text = if is_label {
        summary.trim_start_matches([' ', '\t', '-', ':', '–', '—'])
    } else {
        first
    }
    .to_owned();
    let margin =
        rest.iter().filter(|line| !line.trim().is_empty()).map(|line| indentation(line)).min();
    for line in rest {
        if !(line.trim().is_empty() && text.ends_with('\n')) {
            text = text + "\n" + line.get(margin.unwrap_or(0)..).unwrap_or_default().trim_end();
        }
    }
    text.trim().to_owned()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The first sentence, which in MATLAB's style is the H1 line.
fn title(description: &str, one_line: bool) -> Option<String> {
    let opening = description.split(if one_line { "\n" } else { "\n\n" }).next()?;
    let mut title = String::new();
    for word in opening.split_whitespace() {
        if title.chars().count() + word.chars().count() > TITLE_LETTERS {
            return Some(format!("{}…", title.trim_end_matches([' ', ','])));
        }
        title = title + word + " ";
        if word.ends_with('.') && word.matches('.').count() == 1 && word != "vs." {
            break;
        }
    }
    let mut letters = title.trim_end_matches([' ', '.', ':']).chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect())
}

/// Reads `name - text`, `name: text`, `name  text` and `@param name text`, with the lines that
/// are indented under them.
fn entries(lines: &[&str]) -> HashMap<String, String> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"(?:[-*] +)?['"]?((?-u:[\w.]+))['"]?"#;
        let kind = r"(?: +(\([^()]*\)|\[[^\[\]]*\]))?";
        let pattern = format!(
            r"^[ \t]*(?:@param +((?-u:\w+))[ :-]+|{name}{kind}(?:[ \t]*:[ \t]+|[ \t]+(?:--?|–|—)[ \t]+|[ \t]{{2,}}|\t))([^=\s].*)"
        );
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let mut entries = HashMap::new();
    let mut lines = lines.iter().peekable();
    while let Some(line) = lines.next() {
        let Some(entry) = ENTRY.captures(line) else { continue };
        let mut text = entry[4].trim().to_owned();
        let column = entry.get(4).map_or(0, |text| text.start());
        let continues = |next: &&&str| {
            let indented = indentation(next) > indentation(line) && !next.trim().is_empty();
            indented && (indentation(next) >= column || !ENTRY.is_match(next))
        };
        while let Some(next) = lines.next_if(continues) {
            text = text + " " + next.trim();
        }
        if let Some(kind) = entry.get(3) {
            text = text + " " + kind.as_str();
        }
        let name = entry.get(1).or(entry.get(2)).map_or("", |name| name.as_str());
        entries.entry(name.rsplit('.').next().unwrap_or(name).to_lowercase()).or_insert(text);
    }
    entries
}
