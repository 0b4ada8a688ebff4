//! Numbers as each locale spells them.

use std::{borrow::Cow, net::Ipv4Addr};

/// The decimal mark. The other one may separate thousands.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// The one mark with which the text is a number, if there is exactly one.
    pub fn shown_by(text: &str) -> Option<Self> {
        if !has_mark(text) {
            return None;
        }
        match Self::BOTH.map(|mark| parse(text, mark).is_some()) {
            [true, false] => Some(Self::Point),
            [false, true] => Some(Self::Comma),
            _ => None,
        }
    }
}

pub fn has_mark(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'.' | b','))
}

/// Reads a number that has no separators, without allocating.
pub fn parse_plain(text: &str, mark: Mark) -> Option<f64> {
    if mark == Mark::Point {
        return fast_float2::parse(text).ok();
    }
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..text.len())?;
    for (to, from) in swapped.iter_mut().zip(text.bytes()) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            _ => from,
        };
    }
    fast_float2::parse(swapped).ok()
}

pub fn parse(text: &str, mark: Mark) -> Option<f64> {
    let number = parse_plain(text, mark).or_else(|| normalize(text, mark)?.parse().ok())?;
    // An id such as `12E999` would overflow.
    (!number.is_infinite() || !text.contains(|it: char| it.is_ascii_digit())).then_some(number)
}

pub fn parse_integer(text: &str, mark: Mark) -> Option<i128> {
    normalize(text, mark)?.parse().ok()
}

pub fn is_integer(text: &str, mark: Mark) -> bool {
    normalize(text, mark)
        .is_some_and(|it| it.trim_start_matches(['+', '-']).bytes().all(|it| it.is_ascii_digit()))
}

/// Respells the text with a decimal point and no separators. Fails if its groups are not thousands.
fn normalize(text: &str, mark: Mark) -> Option<Cow<'_, str>> {
    let (decimal, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let text = text.trim();
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return (!has_mark(text)).then_some(text.into());
    }
    let whole_length = digits.find([decimal, 'e', 'E']).unwrap_or(digits.len());
    let (whole, rest) = digits.split_at(whole_length);
    if rest.contains(other) {
        return None;
    }
    let mut plain = String::with_capacity(text.len());
    plain.push_str(sign);
    match whole.chars().find(|it| !it.is_ascii_digit()) {
        None => plain.push_str(whole),
        Some(separator) => {
            let is_separator =
                separator == other || " \u{a0}\u{202f}\u{2009}'’".contains(separator);
            let is_address = digits.parse::<Ipv4Addr>().is_ok();
            if !is_separator || is_address || rest.contains(['e', 'E']) {
                return None;
            }
            plain.push_str(&join_groups(whole, separator)?);
        }
    }
    plain.extend(rest.chars().map(|it| if it == decimal { '.' } else { it }));
    Some(plain.into())
}

/// Groups are of three digits, or in India of two before the last.
fn join_groups(whole: &str, separator: char) -> Option<String> {
    let (first, rest) = whole.split_once(separator)?;
    let mut groups = rest.rsplit(separator);
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.next()?.len() == 3
        && groups.all(|group| group.len() == 3 || group.len() == 2 && separator == ',');
    is_grouped.then(|| whole.replace(separator, ""))
}
