//! Rules are tried from the top. The first match decides, and no match denies.

use functray_base::{Error, Result, text::shorten};
use functray_catalog::{BUILTIN_SET, Catalog, Function, HELPER_SET};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::tools::{HELPER_SCRIPT, Helper};

/// The greater is the stricter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rule {
    /// Counted from 1.
    pub line: usize,
    pub text: String,
    pub verdict: Verdict,
    #[serde(skip)]
    reaches_builtins: bool,
    #[serde(skip)]
    reaches_helpers: bool,
}

/// What a set of rules makes of a catalog.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Explanation {
    pub functions: Vec<RuleVerdict>,
    pub unmatched: Vec<Rule>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RuleVerdict {
    pub id: String,
    pub verdict: Verdict,
    /// The rule that decided. With none, the function is denied.
    pub rule: Option<Rule>,
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Category,
    Tag,
    Set,
    Script,
    Id,
}

const FIELDS: [(&str, Field); 5] = [
    ("category", Field::Category),
    ("tag", Field::Tag),
    ("scriptset", Field::Set),
    ("script", Field::Script),
    ("func", Field::Id),
];

pub struct Rules {
    rules: Vec<Rule>,
    /// For each field in use, its patterns and the position of each one's rule.
    matchers: Vec<(Field, GlobSet, Vec<usize>)>,
}

impl Rules {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rules = Vec::new();
        let mut patterns = Vec::new();
        for (line, written) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let folded = fold(written);
            if folded.is_empty() || folded.starts_with('#') {
                continue;
            }
            let (verdict, field, pattern) = parse_line(&folded).map_err(|hint| {
                Error::invalid(format!(
                    "Line {line} is no rule: `{}`. {hint}",
                    shorten(written.trim(), 80)
                ))
            })?;
            let reaches_builtins =
                verdict == Verdict::Deny || spells_out(BUILTIN_SET, field, pattern);
            let reaches_helpers =
                verdict == Verdict::Deny && spells_out(HELPER_SET, field, pattern);
            rules.push(Rule {
                line,
                text: written.trim().to_owned(),
                verdict,
                reaches_builtins,
                reaches_helpers,
            });
            patterns.push((field, pattern.to_owned()));
        }
        let matcher = |field| {
            let positions: Vec<_> =
                (0..patterns.len()).filter(|&at| patterns[at].0 == field).collect();
            let globs = glob_set(positions.iter().map(|&at| patterns[at].1.as_str()));
            let globs = globs
                .map_err(|cause| Error::invalid(format!("The rules are too large: {cause}")))?;
            Ok((field, globs, positions))
        };
        let in_use =
            FIELDS.iter().filter(|(_, field)| patterns.iter().any(|(used, _)| used == field));
        let matchers = in_use.map(|(_, field)| matcher(*field)).collect::<Result<_>>()?;
        Ok(Self { rules, matchers })
    }

    /// Whether any rule could let a call through.
    pub fn allow_anything(&self) -> bool {
        self.rules.iter().any(|rule| rule.verdict != Verdict::Deny)
    }

    pub fn verdict(&self, function: &Function) -> Verdict {
        self.first_match(function).unwrap_or(Verdict::Deny)
    }

    pub fn first_match(&self, function: &Function) -> Option<Verdict> {
        self.matches(function).into_iter().min().map(|at| self.rules[at].verdict)
    }

    /// Only a `!` rule that spells out their set takes helpers away, wherever it stands.
    pub fn deny(&self, helper: Helper) -> bool {
        !self.denials(helper).is_empty()
    }

    fn denials(&self, helper: Helper) -> Vec<usize> {
        let mut denials = Vec::new();
        for (field, globs, positions) in &self.matchers {
            let value = match field {
                Field::Category | Field::Tag => continue,
                Field::Set => HELPER_SET,
                Field::Script => HELPER_SCRIPT,
                Field::Id => &helper.id(),
            };
            denials.extend(globs.matches(fold(value)).into_iter().map(|at| positions[at]));
        }
        denials.retain(|&at| self.rules[at].reaches_helpers);
        denials
    }

    /// For a function that was left out. If it could not be read, its own category and tags are
    /// unknown, so any `!` rule on those might have denied it.
    pub fn would_allow(&self, function: &Function) -> bool {
        let by_label = self
            .matchers
            .iter()
            .filter(|(field, ..)| matches!(field, Field::Category | Field::Tag));
        let mut rules = by_label.flat_map(|(.., positions)| positions).map(|&at| &self.rules[at]);
        let is_unread = function.declaration.title.is_empty();
        self.verdict(function) != Verdict::Deny
            && !(is_unread && rules.any(|rule| rule.verdict == Verdict::Deny))
    }

    pub fn explain(&self, catalog: &Catalog) -> Explanation {
        let mut matched = vec![false; self.rules.len()];
        Helper::all().flat_map(|helper| self.denials(helper)).for_each(|at| matched[at] = true);
        let mut functions = Vec::new();
        for (_, function) in catalog.with_builtins() {
            let matches = self.matches(function);
            matches.iter().for_each(|&at| matched[at] = true);
            let rule = matches.into_iter().min().map(|at| self.rules[at].clone());
            let verdict = rule.as_ref().map_or(Verdict::Deny, |rule| rule.verdict);
            // Built-in tools that stay out of reach would only clutter the table.
            if !function.is_builtin() || verdict != Verdict::Deny {
                functions.push(RuleVerdict { id: function.id.clone(), verdict, rule });
            }
        }
        let unmatched = self.rules.iter().zip(matched).filter(|(_, matched)| !matched);
        Explanation { functions, unmatched: unmatched.map(|(rule, _)| rule.clone()).collect() }
    }

    fn matches(&self, function: &Function) -> Vec<usize> {
        let mut matches = Vec::new();
        for (field, globs, positions) in &self.matchers {
            let values = match field {
                Field::Category => std::slice::from_ref(&function.category),
                Field::Tag => &function.declaration.tags,
                Field::Set => std::slice::from_ref(&function.set),
                Field::Script => std::slice::from_ref(&function.script),
                Field::Id => std::slice::from_ref(&function.id),
            };
            matches.extend(
                values.iter().flat_map(|value| globs.matches(fold(value))).map(|at| positions[at]),
            );
        }
        if function.is_builtin() {
            // A `?` rule that does not name their set cannot open them, but it still guards them.
            let first = matches.iter().filter(|&&at| self.rules[at].reaches_builtins).min();
            let is_open = first.is_some_and(|&at| self.rules[at].verdict != Verdict::Deny);
            let guards = |rule: &Rule| is_open && rule.verdict == Verdict::Ask;
            matches.retain(|&at| self.rules[at].reaches_builtins || guards(&self.rules[at]));
        }
        matches
    }
}

fn parse_line(line: &str) -> Result<(Verdict, Field, &str), &'static str> {
    let (verdict, rest) = match line.split_at_checked(1) {
        Some(("!", rest)) => (Verdict::Deny, rest),
        Some(("?", rest)) => (Verdict::Ask, rest),
        _ => (Verdict::Allow, line),
    };
    let (name, pattern) = rest.split_once(':').unwrap_or_default();
    let field = FIELDS.iter().find(|(known, _)| *known == name.trim());
    let (_, field) = field.ok_or(
        "Begin with category:, tag:, scriptSet:, script: or func:, after an optional ! or ?.",
    )?;
    match pattern.trim() {
        "" => Err("Put a name or a pattern after the colon."),
        // Read as part of the name, it would make a deny rule miss.
        pattern if pattern.contains(" #") || pattern.contains("\t#") => {
            Err("Put a comment on a line of its own.")
        }
        pattern => Ok((verdict, *field, pattern)),
    }
}

fn spells_out(set: &str, field: Field, pattern: &str) -> bool {
    match (field, pattern.strip_prefix(set)) {
        (Field::Set, Some(rest)) => rest.is_empty(),
        (Field::Script | Field::Id, Some(rest)) => rest.starts_with("__"),
        _ => false,
    }
}

/// Only `*` is special.
fn glob_set<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let mut glob = pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        while glob.contains("**") {
            glob = glob.replace("**", "*");
        }
        set.add(GlobBuilder::new(&glob).backslash_escape(false).build()?);
    }
    set.build()
}

/// Removes the differences that must not make a rule miss: case, surrounding spaces, full-width
/// forms and the way that accents are encoded. The characters that `globset` gives a meaning in
/// file names become control characters, which stand for themselves.
fn fold(text: &str) -> String {
    let plain = |letter| match letter {
        '/' => '\u{1}',
        '\\' => '\u{2}',
        '.' => '\u{3}',
        '\n' => '\u{4}',
        'ς' => 'σ',
        other => other,
    };
    text.trim().nfkc().flat_map(char::to_lowercase).map(plain).collect()
}
