//! What a file defines at its top level.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::{Problem, files::folder_of};
use ruff_python_ast::{
    Alias, Expr, ExprLambda, ExprName, Identifier, Stmt, StmtClassDef, StmtFunctionDef, StmtReturn,
    helpers::format_import_from,
    statement_visitor::{StatementVisitor, walk_stmt},
};
use ruff_text_size::Ranged;

use super::{
    expr::{dotted, is_named},
    import_work::{self, ImportWork},
    syntax::{self, SyntaxError},
};

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// For a file in a package, the folder that holds the outermost package.
    pub import_root: Option<PathBuf>,
    pub bindings: BTreeMap<String, Binding>,
    /// The names that `del` removes, which may have come from a star import.
    pub deleted: HashSet<String>,
    /// The modules of `from module import *`.
    pub star_imports: Vec<String>,
    /// The changes to `__all__`, in order.
    pub exports: Vec<ExportChange>,
    /// The functions under `if __name__ == "__main__":`, with their lines.
    pub guarded: Vec<(String, usize)>,
    pub has_numpy: bool,
    pub import_work: Option<ImportWork>,
    /// It has a loop at its top level that does no other work.
    pub fills_a_table: bool,
    source: String,
    line_ends: Vec<usize>,
}

#[derive(Clone)]
pub enum Binding {
    Function(Arc<StmtFunctionDef>),
    Class(Arc<StmtClassDef>),
    Value(Arc<Expr>),
    /// The last of several values that it may have.
    Uncertain(Arc<Expr>),
    /// A dotted path, relative if it starts with dots: `.models.Beam`.
    Import(String),
}

pub struct ExportChange {
    pub names: Expr,
    pub edit: Edit,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Replace,
    Add,
    Remove,
}

impl Module {
    pub fn parse(file: &Path, text: &str) -> Result<Self, Problem> {
        let source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
        let mut module = Self { file: file.to_owned(), source, line_ends, ..Self::default() };
        let folders = folder_of(file).ancestors();
        let outermost = folders.take_while(|folder| folder.join("__init__.py").is_file()).last();
        module.import_root = outermost.map(|package| folder_of(package).to_owned());
        let suite = syntax::parse(&module.source).map_err(|error| module.problem(error))?;
        let mut binder = Binder { module: &mut module, conditional: false, error: None };
        binder.visit_body(&suite);
        if let Some(error) = binder.error {
            return Err(module.problem(error));
        }
        import_work::find(&suite, &mut module);
        Ok(module)
    }

    pub fn is_in_one_package_with(&self, other: &Self) -> bool {
        let outermost = |module: &Self| {
            let root = module.import_root.as_deref();
            let package = module.file.ancestors().find(|folder| folder.parent() == root);
            package.filter(|_| root.is_some()).unwrap_or(&module.file).to_owned()
        };
        outermost(self) == outermost(other)
    }

    /// Nothing for a name that is imported.
    pub fn line_of_binding(&self, name: &str) -> Option<usize> {
        Some(match self.bindings.get(name)? {
            Binding::Function(function) => self.line_of(&function.name),
            Binding::Class(class) => self.line_of(&class.name),
            Binding::Value(value) | Binding::Uncertain(value) => self.line_of(&**value),
            Binding::Import(_) => return None,
        })
    }

    pub fn line_of(&self, node: impl Ranged) -> usize {
        self.line_at(node.start().to_usize())
    }

    /// The start of an expression's text, on one line, to show where it cannot be understood.
    pub fn text_of(&self, expr: &Expr) -> String {
        let text = &self.source[expr.range()];
        text[..text.floor_char_boundary(1000)]
            .split_whitespace()
            .take(20)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    fn problem(&self, error: SyntaxError) -> Problem {
        let cause = format!("Python cannot read this file: {}.", error.why);
        // What is missing at the end of the file belongs to its last line of text.
        let line = self.line_at(error.offset.min(self.source.trim_end().len()));
        Problem::new(&self.file, cause, "Correct the syntax error.").at(line)
    }
}

struct Binder<'m> {
    module: &'m mut Module,
    /// Whether the statement is in a branch that may not run.
    conditional: bool,
    /// One that Python's compiler finds, and its parser does not.
    error: Option<SyntaxError>,
}

impl StatementVisitor<'_> for Binder<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.module.has_numpy |= imports_numpy(statement);
        match statement {
            Stmt::FunctionDef(function) => self.define(function),
            Stmt::ClassDef(class) => {
                let binding = Binding::Class(Arc::new(class.clone()));
                self.module.bindings.insert(class.name.to_string(), binding);
            }
            Stmt::Import(import) => import.names.iter().for_each(|name| self.import(None, name)),
            Stmt::ImportFrom(import) => {
                let from = format_import_from(import.level, import.module.as_deref());
                import.names.iter().for_each(|name| self.import(Some(&from), name));
            }
            Stmt::Assign(assign) => {
                for target in &assign.targets {
                    self.assign(target, &assign.value, Edit::Replace);
                }
            }
            Stmt::AnnAssign(assign) if let Some(value) = &assign.value => {
                self.assign(&assign.target, value, Edit::Replace);
            }
            Stmt::AugAssign(assign) => self.assign(&assign.target, &assign.value, Edit::Add),
            Stmt::TypeAlias(alias) => self.assign(&alias.name, &alias.value, Edit::Replace),
            Stmt::Expr(statement) if let Expr::Call(call) = &*statement.value => {
                let edit = match dotted(&call.func).as_deref() {
                    Some("__all__.append" | "__all__.extend") => Edit::Add,
                    Some("__all__.remove") => Edit::Remove,
                    _ => return,
                };
                call.arguments.args.iter().for_each(|names| self.export(names, edit));
            }
            Stmt::Delete(delete) if !self.conditional => {
                for name in delete.targets.iter().filter_map(dotted) {
                    self.module.bindings.remove(&name);
                    self.module.deleted.insert(name);
                }
            }
            Stmt::Return(_) => self.refuse(statement, "'return' is outside a function"),
            Stmt::If(branch) if import_work::is_main_guard(&branch.test) => {
                for function in branch.body.iter().filter_map(Stmt::as_function_def_stmt) {
                    let line = self.module.line_of(&function.name);
                    self.module.guarded.push((function.name.to_string(), line));
                }
            }
            Stmt::If(_) | Stmt::Try(_) | Stmt::With(_) => {
                let outer = std::mem::replace(&mut self.conditional, true);
                walk_stmt(self, statement);
                self.conditional = outer;
            }
            _ => {}
        }
    }
}

impl Binder<'_> {
    /// A function stays through `f = cache(f)` and `try: from _fast import f`.
    fn bind(&mut self, name: &str, binding: Binding) {
        let wraps = matches!(&binding, Binding::Value(value) if value.is_call_expr());
        let defined = matches!(
            self.module.bindings.get(name),
            Some(Binding::Function(_) | Binding::Class(_))
        );
        if !(defined && (self.conditional || wraps)) {
            self.module.bindings.insert(name.to_owned(), binding);
        }
    }

    fn define(&mut self, function: &StmtFunctionDef) {
        let mut names = HashSet::new();
        let mut parameters = function.parameters.iter();
        if let Some(twin) = parameters.find(|parameter| !names.insert(parameter.name().as_str())) {
            self.refuse(twin, "two parameters have one name");
        }
        if !function.decorator_list.iter().any(|mark| is_named(&mark.expression, "overload")) {
            let binding = Binding::Function(Arc::new(function.clone()));
            self.module.bindings.insert(function.name.to_string(), binding);
        }
    }

    fn import(&mut self, from: Option<&str>, imported: &Alias) {
        let path = imported.name.as_str();
        let top = path.split('.').next().unwrap_or(path);
        let target = match (from, &imported.asname) {
            (Some(from), _) if path == "*" => return self.module.star_imports.push(from.into()),
            (Some(from), _) => join(from, path),
            (None, Some(_)) => path.to_owned(),
            (None, None) => top.to_owned(),
        };
        self.bind(imported.asname.as_deref().unwrap_or(top), Binding::Import(target));
    }

    fn assign(&mut self, target: &Expr, value: &Expr, edit: Edit) {
        let Expr::Name(target) = target else { return };
        let name = target.id.as_str();
        if name == "__all__" {
            return self.export(value, edit);
        }
        if !self.conditional && edit == Edit::Replace {
            if let Expr::Lambda(lambda) = value {
                return self.define(&as_function(target, lambda));
            }
            // An alias keeps its function, whatever the first name comes to mean later.
            let aliased = dotted(value).and_then(|other| self.module.bindings.get(&other));
            if let Some(function @ Binding::Function(_)) = aliased.cloned() {
                return self.bind(name, function);
            }
        }
        // Which of two branches sets a value is known only by running them.
        let rivalled = self.conditional
            && matches!(
                self.module.bindings.get(name),
                Some(Binding::Value(_) | Binding::Uncertain(_))
            );
        let value = Arc::new(value.clone());
        let is_certain = edit == Edit::Replace && !rivalled;
        self.bind(name, if is_certain { Binding::Value(value) } else { Binding::Uncertain(value) });
    }

    fn export(&mut self, names: &Expr, edit: Edit) {
        let line = self.module.line_of(names);
        self.module.exports.push(ExportChange { names: names.clone(), edit, line });
    }

    fn refuse(&mut self, node: impl Ranged, why: &str) {
        self.error.get_or_insert(SyntaxError { offset: node.start().to_usize(), why: why.into() });
    }
}

/// The `def` that `name = lambda ...` is short for.
fn as_function(name: &ExprName, lambda: &ExprLambda) -> StmtFunctionDef {
    let (range, value) = (lambda.range, Some(lambda.body.clone()));
    let result = StmtReturn { node_index: Default::default(), range, value };
    StmtFunctionDef {
        node_index: Default::default(),
        range,
        is_async: false,
        decorator_list: Default::default(),
        name: Identifier::new(name.id.clone(), name.range),
        type_params: None,
        parameters: lambda.parameters.clone().unwrap_or_default(),
        returns: None,
        body: [result.into()].into(),
    }
}

/// Whether `as_function` made it. A lambda's name comes before it, and a `def`'s within.
pub fn is_lambda(function: &StmtFunctionDef) -> bool {
    function.name.start() < function.start()
}

/// Also true of `from compat import numpy`.
pub fn imports_numpy(statement: &Stmt) -> bool {
    let is_numpy = |path: &str| matches!(path.split('.').next(), Some("numpy" | "pylab"));
    let any_is_numpy = |names: &[Alias]| names.iter().any(|alias| is_numpy(&alias.name));
    match statement {
        Stmt::Import(import) => any_is_numpy(&import.names),
        Stmt::ImportFrom(import) => {
            import.module.as_deref().is_some_and(is_numpy) || any_is_numpy(&import.names)
        }
        _ => false,
    }
}

pub fn join(module: &str, name: &str) -> String {
    if module.ends_with('.') { format!("{module}{name}") } else { format!("{module}.{name}") }
}
