//! Orders a source's folders so that each name of a call leads to the file that it means.
//!
//! An engine looks in its current folder, and then along its path, whoever the caller is.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use functray_octave_compat::{PublicFile, Rivals, Use};
use serde::{Deserialize, Serialize};

/// What the engine itself has of a name.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum InLibrary {
    None,
    File,
    /// One of Octave's, which a file hides from anywhere on the path.
    Builtin,
}

/// The argument of `private/enter.m`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Layout {
    /// The folders before the engine's own, and those after them.
    pub front: Vec<String>,
    pub back: Vec<String>,
    /// It hides a function that the worker needs, so it must hold only while the call runs.
    pub guarded: bool,
}

/// All the files and functions that compete for a source's names.
#[derive(Default)]
pub struct Names {
    pub folders: Vec<PathBuf>,
    pub public: BTreeMap<String, Vec<PublicFile>>,
    /// The files in the folder where calls run.
    pub current: BTreeMap<String, PathBuf>,
    /// Those of the names above that the engine has too.
    pub library: BTreeMap<String, InLibrary>,
    /// Those of `library` that the worker may call.
    pub needed_by_worker: BTreeSet<String>,
    /// The user listed the folders, so each may hide the engine's functions.
    pub are_listed: bool,
}

/// A folder by its place in the source. The engine's own folders are `None`.
type Stop = Option<usize>;

/// One stop must come before another, or `caller` would get `rival` in place of `meant`.
struct Precedence<'a> {
    first: Stop,
    later: Stop,
    conflict: Conflict<'a>,
}

/// `None` stands for the engine's own code.
#[derive(Clone, Copy)]
struct Conflict<'a> {
    name: &'a str,
    caller: Option<&'a Path>,
    meant: Option<&'a Path>,
    rival: Option<&'a Path>,
}

impl Names {
    /// Whether any order of the folders could make a difference.
    pub fn have_clashes(&self) -> bool {
        !self.library.is_empty() || self.public.keys().any(|name| self.is_contested(name))
    }

    pub fn rivals(&self) -> Rivals {
        let library = self.confined().map(|(name, _)| name.to_owned()).collect();
        let mut rivals = Rivals { library, ..Rivals::default() };
        let unsafe_folders = self.folders_hiding_builtins();
        // The .m file beside a compiled function is only its help.
        let is_compiled =
            |file: &Path| ["mex", "oct"].iter().any(|it| file.with_extension(it).exists());
        for (name, files) in &self.public {
            let is_contested = self.is_contested(name);
            for PublicFile { folder, file } in files {
                if (is_contested || unsafe_folders.contains(folder)) && !is_compiled(file) {
                    rivals.contested.insert(file.clone());
                    rivals.off_path.extend((!is_contested).then(|| file.clone()));
                }
            }
        }
        rivals
    }

    /// These stay off the path, unless a call needs a file of theirs that has no copy.
    fn folders_hiding_builtins(&self) -> BTreeSet<usize> {
        let hiding = self.confined().filter(|(name, _)| self.library[*name] == InLibrary::Builtin);
        hiding.map(|(_, it)| it.folder).collect()
    }

    fn is_contested(&self, name: &str) -> bool {
        let [only] = &self.public[name][..] else { return true };
        self.current.get(name).is_some_and(|file| *file != only.file)
            || self.is_confined(name, only)
    }

    /// Whether the file has the name of an engine's function, and must hide it only in its folder.
    /// All of the source is within the first folder, and nothing can beat the current one.
    fn is_confined(&self, name: &str, it: &PublicFile) -> bool {
        !self.are_listed
            && it.folder > 0
            && self.library.contains_key(name)
            && self.current.get(name) != Some(&it.file)
    }

    fn confined(&self) -> impl Iterator<Item = (&str, &PublicFile)> {
        let files = |name| self.public.get(name).into_iter().flatten();
        let named =
            self.library.keys().flat_map(move |name| files(name).map(move |it| (&**name, it)));
        named.filter(|(name, it)| self.is_confined(name, it))
    }

    /// The folders in their own order, for code whose names are not known or do not clash.
    pub fn plain_layout(&self) -> Layout {
        Layout { front: self.folders.iter().map(|it| text(it)).collect(), ..Layout::default() }
    }

    /// The layout for a call, or why there is none. `entry` is the use of the tool's own name, if
    /// that must lead to its file. `own` is the tool's folder, which computed names find first.
    pub fn layout(&self, uses: &[Use], entry: Option<&Use>, own: Stop) -> Result<Layout, String> {
        let all_uses = || uses.iter().chain(entry);
        let mut off_path = self.folders_hiding_builtins();
        for needed in all_uses().filter_map(|it| it.meant.as_ref()) {
            off_path.remove(&needed.folder);
        }

        let mut rules = Vec::new();
        for each in all_uses() {
            rules.extend(self.precedences(each, &off_path)?);
        }
        let exposed: BTreeSet<_> =
            rules.iter().filter(|rule| rule.later.is_none()).map(|rule| rule.first).collect();
        for (name, it) in self.confined().filter(|(_, it)| !exposed.contains(&Some(it.folder))) {
            let conflict = Conflict { name, caller: None, meant: None, rival: Some(&it.file) };
            rules.push(Precedence { first: None, later: Some(it.folder), conflict });
        }

        let is_late = |stop: &Stop| rules.iter().any(|it| it.first.is_none() && it.later == *stop);
        let folders = own.into_iter().chain(0..self.folders.len());
        let (late, early): (Vec<_>, Vec<_>) =
            folders.filter(|folder| !off_path.contains(folder)).map(Some).partition(is_late);
        let mut order = Vec::new();
        for stop in early.into_iter().chain([None]).chain(late) {
            place(stop, &rules, &mut Vec::new(), &mut order)?;
        }

        let mut sides = order.split(Option::is_none).map(|side| side.iter().flatten().copied());
        let front: Vec<usize> = sides.next().into_iter().flatten().collect();
        let back: Vec<usize> = sides.flatten().collect();
        let guarded = self.needed_by_worker.iter().any(|name| {
            let is_builtin = self.library[name] == InLibrary::Builtin;
            let hides = |it: &PublicFile| {
                front.contains(&it.folder) || is_builtin && back.contains(&it.folder)
            };
            self.current.contains_key(name)
                || self.public.get(name).is_some_and(|it| it.iter().any(hides))
        });
        // The worker otherwise takes a handle to the tool's file, which no folder can hide.
        for each in uses.iter().chain(entry.filter(|_| guarded)) {
            self.check_current_folder(each)?;
        }
        let texts = |side: Vec<usize>| side.into_iter().map(|it| text(&self.folders[it])).collect();
        Ok(Layout { front: texts(front), back: texts(back), guarded })
    }

    fn check_current_folder(&self, Use { caller, name, meant }: &Use) -> Result<(), String> {
        match (meant, self.current.get(name)) {
            (Some(meant), Some(rival)) if *rival != meant.file => {
                let (caller, meant) = (Some(&**caller), Some(&*meant.file));
                Err(Conflict { name, caller, meant, rival: Some(rival) }.message())
            }
            _ => Ok(()),
        }
    }

    fn precedences<'a>(
        &'a self,
        Use { caller, name, meant }: &'a Use,
        off_path: &BTreeSet<usize>,
    ) -> Result<Vec<Precedence<'a>>, String> {
        let file = meant.as_ref().map(|it| &*it.file);
        if self.current.get(name).is_some_and(|it| file.is_none_or(|file| file == it)) {
            return Ok(Vec::new());
        }
        let first = meant.as_ref().map(|it| it.folder);
        let rule = |later, rival| {
            let conflict = Conflict { name, caller: Some(caller), meant: file, rival };
            Precedence { first, later, conflict }
        };
        let others = self.public.get(name).into_iter().flatten();
        let others = others.filter(|it| Some(it.folder) != first && !off_path.contains(&it.folder));
        let mut rules: Vec<_> = others.map(|it| rule(Some(it.folder), Some(&*it.file))).collect();
        match (first, self.library.get(name), rules.first()) {
            (None, Some(InLibrary::Builtin), Some(lost)) => return Err(lost.conflict.message()),
            (Some(_), Some(InLibrary::File), _) => rules.push(rule(None, None)),
            _ => {}
        }
        Ok(rules)
    }
}

/// Adds a stop to the order, after all that must come before it.
fn place(
    stop: Stop,
    rules: &[Precedence],
    waiting: &mut Vec<Stop>,
    order: &mut Vec<Stop>,
) -> Result<(), String> {
    if order.contains(&stop) {
        return Ok(());
    }
    waiting.push(stop);
    for rule in rules.iter().filter(|rule| rule.later == stop) {
        if waiting.contains(&rule.first) {
            return Err(rule.conflict.message());
        }
        place(rule.first, rules, waiting, order)?;
    }
    waiting.pop();
    order.push(stop);
    Ok(())
}

impl Conflict<'_> {
    fn message(&self) -> String {
        let spell =
            |file: Option<&Path>| file.map_or(format!("the engine's own `{}`", self.name), text);
        format!(
            "In {}, `{}` means {}, but in this call that name would lead to {}. Rename one of \
             the files, or move it into a `private` folder beside its callers.",
            self.caller.map_or("the engine's functions".to_owned(), text),
            self.name,
            spell(self.meant),
            spell(self.rival),
        )
    }
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use functray_base::files::{folder_of, stem_of};
    use functray_octave_compat::{Adapter, public_files};

    use super::*;

    /// Lays out a call of the first file as MATLAB needs it: with no copies, in the root folder.
    /// Each file is given with the function that it calls, and `|` stands for the engine's folders.
    #[track_caller]
    fn check(files: &[(&str, &str)], expected: Result<&str, &str>) {
        let root = tempfile::tempdir().unwrap();
        let mut folders = BTreeSet::from([root.path().to_owned()]);
        for (name, calls) in files {
            let file = root.path().join(name);
            fs::create_dir_all(folder_of(&file)).unwrap();
            fs::write(&file, format!("function {}()\n{calls};\nend\n", stem_of(&file))).unwrap();
            folders.insert(folder_of(&file).to_owned());
        }
        let folders = Vec::from_iter(folders);
        let public = public_files(&folders);
        let in_root = public.iter().filter(|(_, files)| files[0].folder == 0);
        let current = in_root.map(|(name, files)| (name.clone(), files[0].file.clone())).collect();
        let library = public.keys().filter(|name| *name == "mean");
        let library = library.map(|name| (name.clone(), InLibrary::File)).collect();
        let names = Names { folders, public, current, library, ..Names::default() };

        let entry = root.path().join(files[0].0);
        let uses = Adapter::default().uses(&names.folders, &names.rivals(), &entry, |_| false);
        let own = names.folders.iter().position(|it| it == folder_of(&entry));
        let short = |it: String| it.replace(&text(root.path()), ".").replace('\\', "/");
        match (names.layout(&uses, None, own), expected) {
            (Ok(Layout { front, back, .. }), Ok(expected)) => {
                assert_eq!(short([front, vec!["|".into()], back].concat().join(" ")), expected);
            }
            (Err(message), Err(part)) => {
                assert!(short(message.clone()).contains(part), "{message}")
            }
            (layout, _) => panic!("{layout:?}"),
        }
    }

    #[test]
    fn a_sibling_goes_first_even_through_another_file() {
        let scales = [("a/scale.m", "1"), ("b/scale.m", "1"), ("b/convert.m", "scale()")];
        check(&[&[("top.m", "convert()")], &scales[..]].concat(), Ok(". ./b ./a |"));
        check(&[&[("a/top.m", "convert()")], &scales[..]].concat(), Ok("./b ./a . |"));
        check(
            &[&[("a/top.m", "convert(scale())")], &scales[..]].concat(),
            Err("means ./a/scale.m, but in this call that name would lead to ./b/scale.m"),
        );
    }

    #[test]
    fn no_order_beats_the_current_folder() {
        check(
            &[("b/convert.m", "scale()"), ("b/scale.m", "1"), ("scale.m", "1")],
            Err("means ./b/scale.m, but in this call that name would lead to ./scale.m"),
        );
    }

    #[test]
    fn a_file_hides_the_engines_function_only_for_its_own_folder() {
        let old = [("old/mean.m", "1"), ("old/legacy.m", "mean(1)"), ("old/other.m", "1")];
        check(&[&[("top.m", "mean(other())")], &old[..]].concat(), Ok(". | ./old"));
        check(&[&[("top.m", "legacy()")], &old[..]].concat(), Ok(". ./old |"));
        check(&[&[("top.m", "mean(legacy())")], &old[..]].concat(), Err("./old/mean.m"));
    }
}
