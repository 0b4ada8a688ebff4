//! The words of a catalog, and which of them a searcher may have meant.

use std::borrow::Cow;
use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::{vocabulary, words};

/// The number of a stem, which all forms of a word share.
pub type Term = usize;

// How much each loose match counts, where the word itself counts 1.
const TYPO: f32 = 0.5;
const SYNONYM: f32 = 0.5;
/// `spec` for `spectrum`.
const COMPLETION: f32 = 0.5;
/// `temperature` for `temp`.
const ABBREVIATION: f32 = 0.5;
/// `analysis` for `analyze`, which have different stems.
const COGNATE: f32 = 0.3;
/// `pass` for `lowpass`.
const ENDING: f32 = 0.3;

// In characters. Anything shorter resembles too many words.
const MIN_PREFIX: usize = 3;
const MIN_FUZZY: usize = 4;
const COGNATE_ROOT: usize = 5;

/// Longer runs of letters are data, not language.
const MAX_WORD_BYTES: usize = 64;
/// Bounds the work for a word that very many others resemble.
const MAX_RELATIVES: usize = 32;
const MAX_TYPO_CANDIDATES: usize = 1000;

#[derive(Default)]
pub struct Lexicon {
    words: HashMap<Box<str>, Term>,
    stems: HashMap<Box<str>, Term>,
    forwards: Spellings,
    /// Each word reversed, so that an ending can be looked up as a prefix.
    backwards: Spellings,
}

impl Lexicon {
    pub fn add(&mut self, word: &str) -> Term {
        if let Some(&term) = self.words.get(word) {
            return term;
        }
        let unused = self.stems.len();
        let term = *self.stems.entry(stem(word).into()).or_insert(unused);
        self.words.insert(word.into(), term);
        term
    }

    /// Prepares loose matching, after the last word was added.
    pub fn sort(&mut self) {
        let spelled = || self.words.iter().filter(|(word, _)| is_language(word));
        self.forwards = Spellings::new(spelled().map(|(word, &term)| (word.to_string(), term)));
        self.backwards = Spellings::new(spelled().map(|(word, &term)| (reverse(word), term)));
    }

    /// The term of `word` in any of its forms.
    pub fn term(&self, word: &str) -> Option<Term> {
        self.words.get(word).or_else(|| self.stems.get(&*stem(word))).copied()
    }

    /// Each term that `word` may stand for, once, with how much it counts.
    pub fn meanings(&self, word: &str) -> Vec<(Term, f32)> {
        let mut found = Vec::from_iter(self.term(word).map(|term| (term, 1.0)));
        if !is_language(word) {
            return found;
        }
        let mut add = |likeness, terms: &mut dyn Iterator<Item = Term>| {
            found.extend(terms.take(MAX_RELATIVES).map(|term| (term, likeness)));
        };
        let length = word.chars().count();
        let prefixes = || word.char_indices().map(|(end, _)| &word[..end]);

        let synonyms = vocabulary::synonyms(&stem(word)).iter();
        add(SYNONYM, &mut synonyms.filter_map(|stem| self.stems.get(&**stem).copied()));
        if length >= MIN_PREFIX {
            add(COMPLETION, &mut self.forwards.completions(word));
        }
        if let Some(root) = prefixes().nth(COGNATE_ROOT) {
            add(COGNATE, &mut self.forwards.completions(root));
        }
        if length >= MIN_FUZZY {
            let reversed = reverse(word);
            add(ENDING, &mut self.backwards.completions(&reversed));
            let shortened = prefixes().skip(MIN_FUZZY);
            add(ABBREVIATION, &mut shortened.filter_map(|short| self.words.get(short).copied()));
            if !self.words.contains_key(word) {
                // One slip leaves either the start or the end of a word intact.
                add(TYPO, &mut self.forwards.one_slip_from(word, length / 2));
                add(TYPO, &mut self.backwards.one_slip_from(&reversed, (length - 1) / 2));
            }
        }
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        found.dedup_by_key(|(term, _)| *term);
        found
    }
}

/// Words in alphabetical order.
#[derive(Default)]
struct Spellings(Vec<(String, Term)>);

impl Spellings {
    fn new(words: impl Iterator<Item = (String, Term)>) -> Self {
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        Self(words)
    }

    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, Term)> {
        let first = self.0.partition_point(|(word, _)| word.as_str() < prefix);
        let rest = self.0[first..].iter().map(|(word, term)| (word.as_str(), *term));
        rest.take_while(move |(word, _)| word.starts_with(prefix))
    }

    fn completions(&self, prefix: &str) -> impl Iterator<Item = Term> {
        self.starting_with(prefix).map(|(_, term)| term)
    }

    /// Words that share the first `intact` characters of `typed`, and differ from it by one
    /// wrong, missing, extra or swapped character.
    fn one_slip_from(&self, typed: &str, intact: usize) -> impl Iterator<Item = Term> {
        let end = typed.chars().take(intact).map(char::len_utf8).sum();
        let length = typed.chars().count();
        self.starting_with(&typed[..end])
            .take(MAX_TYPO_CANDIDATES)
            .filter(move |(word, _)| word.chars().count().abs_diff(length) <= 1)
            .filter(move |(word, _)| strsim::osa_distance(&word[end..], &typed[end..]) == 1)
            .map(|(_, term)| term)
    }
}

fn is_language(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES && words::is_spelled(word)
}

pub fn stem(word: &str) -> Cow<'_, str> {
    if is_language(word) { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

fn reverse(word: &str) -> String {
    word.chars().rev().collect()
}
