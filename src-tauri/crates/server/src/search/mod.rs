//! Ranks functions for a query: BM25F over word stems, with looser matches counting for less.

mod lexicon;
mod ranking;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

use std::collections::HashMap;

use functray_base::JsonObject;
use functray_catalog::SELF;
use lexicon::{Lexicon, Term};
use ranking::Ranking;
use serde_json::Value;

/// BM25's k1: how soon repeating a word stops adding to its weight.
const SATURATION: f32 = 1.5;
/// BM25's b: how much a long field dilutes each of its words.
const DILUTION: f32 = 0.5;
/// The most that a vague word counts: as much as a word that a fifth of the documents hold.
const VAGUE_RARITY: f32 = 1.5;

const MAX_QUERY_BYTES: usize = 4096;
const MAX_QUERY_WORDS: usize = 256;

/// What is searched of one function.
pub struct Document<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub category: &'a str,
    pub tags: &'a [String],
    pub input_schema: JsonObject,
}

#[derive(Clone, Copy)]
enum Field {
    Name,
    Description,
    /// The set, script, category and tags.
    Group,
    ParameterName,
    ParameterText,
}

const FIELDS: usize = Field::ParameterText as usize + 1;

impl Field {
    fn weight(self) -> f32 {
        match self {
            Self::Name => 2.0,
            Self::Description => 1.0,
            Self::Group | Self::ParameterName | Self::ParameterText => 0.5,
        }
    }
}

impl Document<'_> {
    fn for_each_text(&self, mut visit: impl FnMut(Field, &str)) {
        visit(Field::Name, self.name);
        if self.title != self.name {
            visit(Field::Name, self.title);
        }
        visit(Field::Description, self.description);
        visit(Field::Group, self.id.strip_suffix(self.name).unwrap_or(self.id));
        visit(Field::Group, self.category);
        self.tags.iter().for_each(|tag| visit(Field::Group, tag));

        let mut schemas = vec![&self.input_schema];
        while let Some(schema) = schemas.pop() {
            let choices = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
            for text in choices.chain(schema.get("description")).filter_map(Value::as_str) {
                visit(Field::ParameterText, text);
            }
            let properties = schema.get("properties").and_then(Value::as_object);
            // Every method says "pass the handle" of its `self`, which "low pass" must not find.
            for (name, property) in properties.into_iter().flatten().filter(|it| it.0 != SELF) {
                visit(Field::ParameterName, name);
                schemas.extend(property.as_object());
            }
            let variants = schema.get("anyOf").and_then(Value::as_array).into_iter().flatten();
            schemas.extend(variants.chain(schema.get("items")).filter_map(Value::as_object));
        }
    }
}

/// A document that holds a term, and how strongly: from 0 towards 1.
struct Posting {
    document: u32,
    strength: f32,
}

pub struct Index {
    lexicon: Lexicon,
    /// By term.
    postings: Vec<Vec<Posting>>,
    /// The id and the name of each document.
    names: Vec<[Box<str>; 2]>,
    /// Documents by their id and name, whatever the letter case and punctuation.
    by_name: HashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new<'a>(documents: impl Iterator<Item = Document<'a>>) -> Self {
        let mut lexicon = Lexicon::default();
        let mut names = Vec::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut texts = Vec::new();
        for (position, document) in documents.enumerate() {
            let mut text = Vec::new();
            document.for_each_text(|field, part| {
                words::split(part, |word| text.push((lexicon.add(word) as u32, field)));
            });
            texts.push(text);
            names.push([document.id.into(), document.name.into()]);
            for name in [document.id, document.name] {
                by_name.entry(bare(name)).or_default().push(position);
            }
        }
        lexicon.sort();
        Self { lexicon, postings: invert(&texts), names, by_name }
    }

    /// The positions of the best documents, best first. Empty when nothing matches.
    pub fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        let query = query[..query.floor_char_boundary(MAX_QUERY_BYTES)].trim();
        let mut ranking = Ranking::new(self.names.len());
        for word in self.keywords(query) {
            let mut ceiling = self.lexicon.term(&word).map_or(f32::MAX, |term| self.rarity(term));
            if vocabulary::is_vague(&word) {
                ceiling = ceiling.min(VAGUE_RARITY);
            }
            ranking.add_word(self.lexicon.meanings(&word).into_iter().flat_map(
                |(term, likeness)| {
                    // A rare lookalike must not outweigh the common word that was asked for.
                    let worth = likeness * self.rarity(term).min(ceiling);
                    let holders = self.postings[term].iter();
                    holders.map(move |holder| (holder.document as usize, worth * holder.strength))
                },
            ));
        }
        ranking.best(self.named(query), limit)
    }

    /// The distinct words of a query.
    fn keywords(&self, query: &str) -> Vec<String> {
        let mut all = Vec::new();
        words::split(query, |word| all.push(word.to_owned()));
        all.truncate(MAX_QUERY_WORDS);
        // "low pass" also finds `lowpass`.
        let joined: Vec<String> = all
            .windows(2)
            .filter(|pair| pair.iter().all(|word| words::is_spelled(word)))
            .map(<[String]>::concat)
            .filter(|word| self.lexicon.term(word).is_some())
            .collect();
        let only_filler = all.iter().all(|word| vocabulary::is_filler(word));
        all.extend(joined);
        all.retain(|word| only_filler || !vocabulary::is_filler(word));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// BM25's inverse document frequency.
    fn rarity(&self, term: Term) -> f32 {
        ((self.names.len() as f32 + 1.0) / (self.postings[term].len() as f32 + 0.5)).ln()
    }

    /// The documents that the query names: first to the letter, then loosely.
    fn named(&self, query: &str) -> Vec<usize> {
        let mut named = self.by_name.get(&bare(query)).cloned().unwrap_or_default();
        named.dedup();
        named.sort_by_key(|&at| self.names[at].each_ref().map(|name| query != &**name));
        named
    }
}

/// A name without its letter case and punctuation.
fn bare(name: &str) -> String {
    words::fold(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Turns the terms of each document into the documents of each term.
fn invert(texts: &[Vec<(u32, Field)>]) -> Vec<Vec<Posting>> {
    let lengths = |text: &[(u32, Field)]| {
        let mut lengths = [0.0_f32; FIELDS];
        text.iter().for_each(|&(_, field)| lengths[field as usize] += 1.0);
        lengths
    };
    let lengths: Vec<_> = texts.iter().map(|text| lengths(text)).collect();
    let usual: [f32; FIELDS] = std::array::from_fn(|field| {
        let filled = lengths.iter().map(|lengths| lengths[field]).filter(|&length| length > 0.0);
        filled.clone().sum::<f32>() / filled.count().max(1) as f32
    });

    let mut postings: Vec<Vec<Posting>> = Vec::new();
    for (document, (text, lengths)) in (0..).zip(texts.iter().zip(&lengths)) {
        for &(term, field) in text {
            let relative_length = lengths[field as usize] / usual[field as usize];
            let strength = field.weight() / (1.0 - DILUTION + DILUTION * relative_length);
            postings.resize_with(postings.len().max(term as usize + 1), Vec::new);
            let holders = &mut postings[term as usize];
            match holders.last_mut() {
                Some(last) if last.document == document => last.strength += strength,
                _ => holders.push(Posting { document, strength }),
            }
        }
    }
    for posting in postings.iter_mut().flatten() {
        posting.strength /= posting.strength + SATURATION;
    }
    postings
}
