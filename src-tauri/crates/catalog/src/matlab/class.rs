//! Serves a class's file, or a method's, with what the class inherits.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::files::{folder_of, has_extension, name_of, stem_of};
use functray_matlab_syntax::Syntax;

use super::{
    Reader, called_name,
    class_file::{ClassFile, Method, State},
    is_method_file, left_out,
};
use crate::{
    Declaration, Language, LeftOut, Reading, Role, SELF,
    class::{ABSTRACT, self_schema},
    context::{Context, FileCache},
    source_text,
    walk::{self, is_class_folder},
};

const MOST_ANCESTORS: usize = 64;

#[derive(Default)]
pub(crate) struct Cache {
    classes: FileCache<Option<Arc<ClassFile>>>,
    /// The files that could define a class, by the name that it would have.
    files_by_name: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

pub fn read(file: &Path, syntax: &Syntax, context: &Context) -> Reading {
    let mut linker = Linker { context, reading: Reading::default() };
    if is_method_file(file) {
        linker.add_method_file(file, syntax);
    } else if let Some(class) =
        context.matlab.classes.get(file, || ClassFile::of(file, syntax).map(Arc::new))
    {
        linker.add_class(&class);
    }
    linker.reading
}

struct Linker<'c> {
    context: &'c Context,
    reading: Reading,
}

impl Linker<'_> {
    fn add_method_file(&mut self, file: &Path, syntax: &Syntax) {
        let folder = folder_of(file);
        let defining = folder.join(format!("{}.m", name_of(folder).trim_start_matches('@')));
        let Some(class) = self.load(&defining) else {
            let reason = "Its folder has no readable file that defines its class.";
            self.reading.left_out = left_out(file, 1, reason).left_out;
            // While that file is in mid-edit, its last good functions stay, and so do these.
            self.reading.broken = self.context.exists(&defining);
            return;
        };
        if class.is_hidden {
            return;
        }
        let name = stem_of(file).into_owned();
        let mut reader = Reader { file, syntax, problems: &mut self.reading.problems };
        let state = class.method_in_file(&mut reader, &name);
        self.add_method(&class, Method { name, state }, false);
    }

    fn add_class(&mut self, class: &Arc<ClassFile>) {
        let line = class.constructor.line;
        let omit = |reason: &str| LeftOut { name: class.name.clone(), line, reason: reason.into() };
        if class.is_hidden {
            return self.reading.left_out.push(omit("It is a hidden class."));
        }
        self.reading.problems.extend_from_slice(&class.problems);
        let lineage = self.lineage(class);
        let mut listed_elsewhere = HashSet::new();
        for ancestor in &lineage[1..] {
            if self.context.served.contains(&ancestor.file) && !ancestor.is_hidden {
                listed_elsewhere.extend(self.lineage(ancestor).iter().map(|it| it.name.clone()));
            }
        }

        let mut defined = HashSet::new();
        let mut demanded = Vec::new();
        for owner in &lineage {
            let is_inherited = owner.name != class.name;
            let is_listed = listed_elsewhere.contains(&owner.name);
            // The class's own method files are served as themselves.
            let in_files = self.methods_in_files(owner, is_inherited && !is_listed);
            let declared = owner.methods.iter();
            for method in
                declared.filter(|it| !matches!(it.state, State::Elsewhere(_))).chain(&in_files)
            {
                if matches!(method.state, State::Abstract) {
                    demanded.push(method.name.clone());
                } else if defined.insert(method.name.clone()) && !is_listed {
                    self.add_method(class, method.clone(), is_inherited);
                }
            }
        }

        let is_abstract = demanded.iter().any(|name| !defined.contains(name));
        if let Some(reason) = class.refusal.or(is_abstract.then_some(ABSTRACT)) {
            return self.reading.left_out.push(omit(reason));
        }
        let mut constructor = self.constructor(&lineage);
        let properties = lineage.iter().flat_map(|owner| &owner.properties);
        constructor.name_properties(properties.map(String::as_str));
        self.reading.declarations.insert(0, constructor);
    }

    /// Where a class has no constructor, MATLAB passes the arguments to its one superclass's.
    /// Octave drops them, so there it takes none.
    fn constructor(&self, lineage: &[Arc<ClassFile>]) -> Declaration {
        let mut own = lineage[0].constructor.clone();
        if self.context.on_octave || own.signature.language == Language::Octave {
            return own;
        }
        let taker = lineage.iter().find(|it| it.has_constructor || it.superclasses.len() != 1);
        if let Some(taker) = taker.filter(|taker| taker.has_constructor) {
            own.input_schema = taker.constructor.input_schema.clone();
            own.kinds.clone_from(&taker.constructor.kinds);
            own.signature = taker.constructor.signature.clone();
        }
        own.into_member(&lineage[0].name, Role::Constructor)
    }

    fn add_method(&mut self, class: &ClassFile, method: Method, is_inherited: bool) {
        let place = |line| if is_inherited { class.constructor.line } else { line };
        match method.state {
            State::Served(mut declaration) => {
                declaration.line = place(declaration.line);
                // A method must run where its object is.
                if class.constructor.signature.language == Language::Octave {
                    declaration.signature.language = Language::Octave;
                }
                let role = declaration.signature.member.as_ref().map_or(Role::Method, |it| it.role);
                if is_inherited && role == Role::Method {
                    let mut schema = declaration.input_schema.parse();
                    schema["properties"][SELF] = self_schema(&class.name);
                    declaration.input_schema = schema.into();
                }
                self.reading.declarations.push(declaration.into_member(&class.name, role));
            }
            State::LeftOut { line, reason } => {
                let name = format!("{}.{}", class.name, method.name);
                self.reading.left_out.push(LeftOut {
                    name,
                    line: place(line),
                    reason: reason.into(),
                });
            }
            State::Private | State::Abstract | State::Elsewhere(_) => {}
        }
    }

    /// The methods in the class's `@` folder. Unless told to `describe` them, it only names them.
    fn methods_in_files(&mut self, class: &ClassFile, describe: bool) -> Vec<Method> {
        let folder = folder_of(&class.file);
        if !is_class_folder(folder) {
            return Vec::new();
        }
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let mut files: Vec<_> = entries
            .filter(|it| has_extension(it, "m") && is_method_file(it) && it.is_file())
            .collect();
        files.sort();
        let method = |file: PathBuf| {
            let name = stem_of(&file).into_owned();
            let mut described = || {
                self.depend_on(&file);
                let text = source_text::read(&file).ok()?;
                let syntax = Syntax::parse(&text).ok()?;
                let mut reader = Reader { file: &file, syntax: &syntax, problems: &mut Vec::new() };
                Some(class.method_in_file(&mut reader, &name))
            };
            let state = if describe { described() } else { None };
            Method { name, state: state.unwrap_or(State::Private) }
        };
        files.into_iter().map(method).collect()
    }

    /// The class and those of its ancestors that can be read, each before its own superclasses.
    fn lineage(&mut self, class: &Arc<ClassFile>) -> Vec<Arc<ClassFile>> {
        let mut lineage = Vec::new();
        self.add_after_superclasses(class, &mut HashSet::new(), &mut lineage);
        lineage.reverse();
        lineage
    }

    fn add_after_superclasses(
        &mut self,
        class: &Arc<ClassFile>,
        seen: &mut HashSet<String>,
        order: &mut Vec<Arc<ClassFile>>,
    ) {
        if seen.len() == MOST_ANCESTORS || !seen.insert(class.name.clone()) {
            return;
        }
        for name in class.superclasses.iter().rev().filter(|name| *name != "handle") {
            if let Some(superclass) = self.find(name, &class.file) {
                self.add_after_superclasses(&superclass, seen, order);
            }
        }
        order.push(class.clone());
    }

    /// Of several files with the name, the one in the same folder of the path is meant.
    fn find(&mut self, name: &str, user: &Path) -> Option<Arc<ClassFile>> {
        let context = self.context;
        let by_name = context.matlab.files_by_name.get_or_init(|| files_by_name(context));
        let root = walk::path_root(user);
        let Some(files) = by_name.get(name) else {
            // Any dependency has the class read again when the source gains a file.
            self.depend_on(&root.join(format!("{name}.m")));
            return None;
        };
        self.load(files.iter().find(|file| walk::path_root(file) == root).unwrap_or(&files[0]))
    }

    fn load(&mut self, file: &Path) -> Option<Arc<ClassFile>> {
        self.depend_on(file);
        self.context.matlab.classes.get(file, || {
            let text = source_text::read(file).ok()?;
            let syntax = Syntax::parse(&text).ok()?;
            let is_class = syntax.is_class() || is_class_folder(folder_of(file));
            ClassFile::of(file, &syntax).filter(|_| is_class).map(Arc::new)
        })
    }

    fn depend_on(&mut self, file: &Path) {
        if !self.reading.depends_on.iter().any(|known| known.as_os_str() == file) {
            self.context.stamp(file);
            self.reading.depends_on.push(file.to_owned());
        }
    }
}

fn files_by_name(context: &Context) -> HashMap<String, Vec<PathBuf>> {
    let mut files = walk::reachable_code(context.class_folders.clone()).files;
    files.retain(|file| has_extension(file, "m") && !is_method_file(file));
    files.sort();
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for file in files {
        by_name.entry(called_name(&file)).or_default().push(file);
    }
    by_name
}
