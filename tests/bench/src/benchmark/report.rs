//! The results, as Markdown tables.

use std::fmt;

use super::samples::Samples;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    Bytes,
    CallsPerSecond,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Seconds if value < 1e-3 => format!("{:.0} µs", value * 1e6),
            Self::Seconds if value < 0.1 => format!("{:.1} ms", value * 1e3),
            Self::Seconds => format!("{:.0} ms", value * 1e3),
            Self::Bytes if value < 1e6 => format!("{:.1} KB", value / 1e3),
            Self::Bytes => format!("{:.1} MB", value / 1e6),
            Self::CallsPerSecond => format!("{value:.0}/s"),
        }
    }
}

/// A peer's name and samples, and how many times better Functray is meant to be.
pub type Peer<'a> = (&'a str, &'a Samples, Option<f64>);

/// Ten times the work may cost this many times as much, which leaves room for noise and caches.
const LINEAR_GROWTH: f64 = 15.0;

#[derive(Default)]
pub struct Report {
    comparisons: Vec<String>,
    recalls: Vec<String>,
    scalings: Vec<String>,
}

impl Report {
    pub fn compare(&mut self, work: &str, unit: Unit, ours: &Samples, peers: &[Peer]) {
        let show = |samples: &Samples| match unit {
            Unit::Seconds => {
                format!("{} | {}", unit.show(samples.median()), unit.show(samples.p99()))
            }
            _ => format!("{} | ", unit.show(samples.median())),
        };
        for &(peer, theirs, target) in peers {
            let ratio = match unit {
                Unit::CallsPerSecond => ours.median() / theirs.median(),
                _ => theirs.median() / ours.median(),
            };
            let verdict = target.map_or(String::new(), |target| {
                format!("{target}x {}", if ratio >= target { "met" } else { "**missed**" })
            });
            let (ours, theirs) = (show(ours), show(theirs));
            self.comparisons
                .push(format!("{work} | {ours} | {peer} | {theirs} | {ratio:.1}x | {verdict}"));
        }
    }

    pub fn recall(&mut self, data: &str, server: &str, [at_1, at_5]: [f64; 2]) {
        self.recalls.push(format!("{data} | {server} | {at_1:.3} | {at_5:.3}"));
    }

    /// `by_size` holds the times for some work, for ten times that and for a hundred times.
    pub fn scaling(&mut self, work: &str, interface: &str, by_size: [&Samples; 3]) {
        let times = by_size.map(Samples::median);
        let growth = times[2] / times[1];
        let verdict = if growth > LINEAR_GROWTH { " **too steep**" } else { "" };
        let times = times.map(|time| Unit::Seconds.show(time)).join(" | ");
        self.scalings.push(format!("{work} | {interface} | {times} | {growth:.1}x{verdict}"));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tables = [
            ("Work | Functray | p99 | Peer | Median | p99 | Ratio | Target", &self.comparisons),
            ("Data | Server | Recall@1 | Recall@5", &self.recalls),
            ("Work | Through | 1x | 10x | 100x | Last step", &self.scalings),
        ];
        for (head, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            writeln!(f, "\n| {head} |\n|{}", "---|".repeat(head.split('|').count()))?;
            rows.iter().try_for_each(|row| writeln!(f, "| {row} |"))?;
        }
        Ok(())
    }
}
