//! Adds up what each word of a query gives each document, and picks the best.

use std::cmp::Reverse;

/// The share of its worth that a word loses once a hit has answered it. Without this, the near
/// twins of one hit fill the page, and the rest of the query finds nothing.
const ANSWERED: f32 = 0.25;
/// Each such pick costs a pass over the matches, so later hits are simply sorted.
const VARIED_HITS: usize = 8;

pub struct Ranking {
    /// By document.
    scores: Vec<f32>,
    /// For each word, the documents that it matches and what it gives them.
    gains: Vec<Vec<(usize, f32)>>,
    /// By document; all zero between words.
    scratch: Vec<f32>,
}

impl Ranking {
    pub fn new(documents: usize) -> Self {
        Self { scores: vec![0.0; documents], gains: Vec::new(), scratch: vec![0.0; documents] }
    }

    /// A document that matches a word in several ways gains only from the best of them.
    pub fn add_word(&mut self, matches: impl Iterator<Item = (usize, f32)>) {
        let mut gains = Vec::new();
        matches.for_each(|(document, gain)| {
            let best = &mut self.scratch[document];
            if *best == 0.0 {
                gains.push((document, 0.0));
            }
            *best = best.max(gain);
        });
        for (document, gain) in &mut gains {
            *gain = std::mem::take(&mut self.scratch[*document]);
            self.scores[*document] += *gain;
        }
        self.gains.push(gains);
    }

    /// The documents in `leaders`, then the other matches, best first.
    pub fn best(mut self, leaders: Vec<usize>, limit: usize) -> Vec<usize> {
        let mut hits = leaders;
        hits.iter().for_each(|&hit| self.scores[hit] = 0.0);
        let mut rest = Vec::from_iter((0..self.scores.len()).filter(|&at| self.scores[at] > 0.0));
        while hits.len() < limit.min(VARIED_HITS) {
            let places = rest.iter().enumerate();
            let Some((place, &hit)) = places.min_by_key(|&(_, &at)| self.rank(at)) else { break };
            rest.swap_remove(place);
            hits.push(hit);
            self.discount_words_of(hit);
        }
        if hits.len() < limit {
            rest.sort_unstable_by_key(|&at| self.rank(at));
            hits.extend(rest);
        }
        hits.truncate(limit);
        hits
    }

    /// Less is better. Positive floats order as their bits do.
    fn rank(&self, document: usize) -> (Reverse<u32>, usize) {
        (Reverse(self.scores[document].to_bits()), document)
    }

    fn discount_words_of(&mut self, hit: usize) {
        for gains in &mut self.gains {
            let Some(&(_, answered)) = gains.iter().find(|(document, _)| *document == hit) else {
                continue;
            };
            for (document, gain) in gains {
                let loss = ANSWERED * gain.min(answered);
                *gain -= loss;
                self.scores[*document] -= loss;
            }
        }
    }
}
