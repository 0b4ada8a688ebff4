//! Decides who has an id that several functions claim, or that is reserved.
//!
//! An id that two different files claim is served from neither. If the first had it, a new file could
//! take over the id, and with it the callers and the rules of another.

use std::{collections::HashMap, sync::Arc};

use functray_base::{Problem, files::is_same_file};

use crate::{
    BUILTIN_SET, Function, HELPER_SET, LoadRules, LoadedSource, builtin, loader::withhold,
};

const ID_CLASHES: &str = "Another file's function has the same id. One of them must be renamed, or \
                          its source given a set of its own.";
const SET_IS_RESERVED: &str = "Its set is reserved for the built-in tools.";
const NAME_IS_RESERVED: &str = "Its name is that of a built-in tool.";

/// A function, and the position of its source.
type Claim = (usize, Arc<Function>);

/// The claims to each id that has more than one.
pub(super) struct Clashes(HashMap<String, Vec<Claim>>);

impl Clashes {
    pub fn among<'a>(sources: impl IntoIterator<Item = &'a LoadedSource>) -> Self {
        let mut first_claims = HashMap::new();
        let mut clashes = HashMap::<String, Vec<Claim>>::new();
        for (position, source) in sources.into_iter().enumerate() {
            let withheld = source.omissions.iter().filter(|it| it.reason == ID_CLASHES);
            for function in source.functions.iter().chain(withheld.map(|it| &it.function)) {
                if let Some((earlier, other)) =
                    first_claims.insert(&function.id, (position, function))
                {
                    let claims = clashes.entry(function.id.clone());
                    claims
                        .or_insert(vec![(earlier, other.clone())])
                        .push((position, function.clone()));
                }
            }
        }
        Self(clashes)
    }

    /// Leaves the source at `position` with the functions that can have their ids, and returns the
    /// problem of the first that cannot.
    pub fn settle(
        &self,
        loaded: &mut LoadedSource,
        position: usize,
        rules: LoadRules,
    ) -> Option<Problem> {
        let earlier_problems = loaded.problems.len();
        for function in std::mem::take(&mut loaded.functions) {
            let claims = self.0.get(&function.id).map_or(&[][..], Vec::as_slice);
            let refusal = reserved(&function, rules).or_else(|| clash(&function, position, claims));
            if let Some((problem, reason)) = refusal {
                withhold(loaded, function, problem, reason);
            } else if preferred(claims).is_none_or(|it| Arc::ptr_eq(it, &function)) {
                loaded.functions.push(function);
            }
        }
        loaded.problems.get(earlier_problems).cloned()
    }
}

fn reserved(function: &Function, rules: LoadRules) -> Option<(Problem, &'static str)> {
    let name = &function.declaration.name;
    if let Some(set) =
        [BUILTIN_SET, HELPER_SET].iter().find(|it| function.set.eq_ignore_ascii_case(it))
    {
        let cause = format!("The set `{set}` is reserved.");
        let fix = "Add this source with another set (--set NAME), or rename the file's folder.";
        return Some((Problem::new(&function.file, cause, fix), SET_IS_RESERVED));
    }
    let is_builtin = || builtin::SOURCE.functions.iter().any(|it| it.declaration.name == *name);
    (rules.reserve_builtin_names && is_builtin()).then(|| {
        let cause = format!("`{name}` is the name of a built-in tool.");
        (Problem::new(&function.file, cause, "Rename this tool."), NAME_IS_RESERVED)
    })
}

fn clash(
    function: &Function,
    position: usize,
    claims: &[Claim],
) -> Option<(Problem, &'static str)> {
    let (source, rival) = claims.iter().find(|(_, it)| !is_same_file(&it.file, &function.file))?;
    let cause = format!(
        "The id {} is taken by {} too, so neither is served.",
        function.id,
        rival.file.display()
    );
    let fix = match *source == position {
        true => "Rename one of the files or folders, or leave one out with --exclude.",
        false => "Add one source with a set of its own (--set NAME), or rename a file or folder.",
    };
    Some((Problem::new(&function.file, cause, fix), ID_CLASHES))
}

/// Of the claims of one file, through links or sources that overlap: the first source's, and by the
/// file's real path where that source has it.
fn preferred(claims: &[Claim]) -> Option<&Arc<Function>> {
    let is_link = |it: &Function| dunce::canonicalize(&it.file).is_ok_and(|real| real != it.file);
    claims.iter().min_by_key(|(source, it)| (*source, is_link(it))).map(|(_, function)| function)
}
