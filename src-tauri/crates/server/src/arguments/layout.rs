//! Puts checked values in the order and under the names that a signature takes.

use std::collections::HashMap;

use functray_base::Value;
use functray_catalog::{Language, Signature};
use functray_engine::Arguments;

/// `default` gives what holds the place of a positional argument that was left out before another.
pub fn lay_out(
    signature: &Signature,
    values: Vec<(String, Value)>,
    rest: Vec<Value>,
    default: impl Fn(&str) -> Result<Option<Value>, String>,
) -> Result<Arguments, String> {
    let is_listed = |name: &String| {
        signature.positional.contains(name) || signature.named.iter().any(|it| it.property == *name)
    };
    let (listed, others): (Vec<_>, Vec<_>) =
        values.into_iter().partition(|(name, _)| is_listed(name));
    let mut listed = HashMap::<_, _>::from_iter(listed);
    let named = signature.named.iter();
    let named = named.filter_map(|it| Some((it.keyword.clone(), listed.remove(&it.property)?)));
    let named: Vec<_> =
        named.chain(others.into_iter().filter(|_| signature.takes_any_name)).collect();

    // Without an `arguments` block, name-value pairs would take the place of one that is left out.
    let pairs_follow =
        signature.defaults_in_schema && signature.language != Language::Python && !named.is_empty();
    let last_given = signature.positional.iter().rposition(|name| listed.contains_key(name));
    let count = match pairs_follow || !rest.is_empty() {
        true => signature.positional.len(),
        false => last_given.map_or(0, |last| last + 1),
    };
    let place =
        |name: &String| listed.remove(name).map_or_else(|| default(name), |it| Ok(Some(it)));
    let mut positional: Vec<_> =
        signature.positional[..count].iter().map(place).collect::<Result<_, _>>()?;
    positional.extend(rest.into_iter().map(Some));
    Ok(Arguments { positional, named, ..Arguments::default() })
}
