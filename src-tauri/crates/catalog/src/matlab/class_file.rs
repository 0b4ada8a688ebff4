//! What the file that defines a class says of it: a `classdef` file, or the constructor in an
//! old-style `@` folder.

use std::path::{Path, PathBuf};

use functray_base::Problem;
use functray_matlab_syntax::{Attributes, ClassDefinition, Function, Syntax};

use super::{Reader, called_name, help::Help, schema::Inputs};
use crate::{Declaration, Role, class::ABSTRACT};

/// MATLAB calls these itself. The ones that index would also get round the rules on properties.
const HOOKS: [&str; 13] = [
    "subsref",
    "subsasgn",
    "subsindex",
    "end",
    "numArgumentsFromSubscript",
    "parenReference",
    "parenAssign",
    "dotReference",
    "dotAssign",
    "braceReference",
    "braceAssign",
    "loadobj",
    "saveobj",
];

pub struct ClassFile {
    pub file: PathBuf,
    /// With its packages.
    pub name: String,
    pub superclasses: Vec<String>,
    /// The public ones.
    pub properties: Vec<String>,
    /// With no parameters, where the file has none.
    pub constructor: Declaration,
    pub has_constructor: bool,
    /// Why its constructor is not served.
    pub refusal: Option<&'static str>,
    /// `classdef (Hidden)`: it is for its subclasses and its package alone.
    pub is_hidden: bool,
    pub methods: Vec<Method>,
    pub problems: Vec<Problem>,
}

#[derive(Clone)]
pub struct Method {
    pub name: String,
    pub state: State,
}

#[derive(Clone)]
pub enum State {
    Served(Box<Declaration>),
    LeftOut {
        line: usize,
        reason: &'static str,
    },
    /// Private, protected or hidden, so nothing is said of it.
    Private,
    Abstract,
    /// It is declared here, and defined in a file of its own.
    Elsewhere(Role),
}

impl ClassFile {
    /// Nothing for a script.
    pub fn of(file: &Path, syntax: &Syntax) -> Option<Self> {
        let name = called_name(file);
        let mut problems = Vec::new();
        let mut reader = Reader { file, syntax, problems: &mut problems };
        let class = match syntax.class_definition() {
            Some(definition) => Self::of_definition(&mut reader, name, &definition),
            None => {
                let function = syntax.main_function()?;
                let help = Help::of(syntax, function, &name);
                let constructor = constructor(&mut reader, &name, Some(function), help);
                Self::with_constructor(file, name, constructor)
            }
        };
        Some(Self { problems, ..class })
    }

    fn with_constructor(file: &Path, name: String, constructor: Declaration) -> Self {
        Self {
            file: file.to_owned(),
            name,
            superclasses: Vec::new(),
            properties: Vec::new(),
            constructor,
            has_constructor: true,
            refusal: None,
            is_hidden: false,
            methods: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn of_definition(reader: &mut Reader, name: String, definition: &ClassDefinition) -> Self {
        let syntax = reader.syntax;
        let own_name = name.rsplit('.').next().unwrap_or(&name);
        let written = definition.methods.iter().find(|method| method.name == own_name);
        let function = written.and_then(|method| method.function);
        let mut help = Help::of_class(syntax, &name);
        if let Some(function) = function {
            help = help.followed_by(Help::of(syntax, function, &name));
        }
        let constructor = constructor(reader, &name, function, help);
        let refusal = if definition.is_enumeration {
            Some("It is an enumeration. Where a parameter takes one, pass a member's name.")
        } else if written.is_some_and(|method| !method.attributes.is_public()) {
            Some("Its constructor is not public.")
        } else {
            definition.attributes.has("Abstract").then_some(ABSTRACT)
        };

        let mut methods = Vec::new();
        // A name with a dot is a property's `get` or `set`.
        let others = definition.methods.iter();
        for method in others.filter(|it| it.name != own_name && !it.name.contains('.')) {
            let role = if method.attributes.has("Static") { Role::Static } else { Role::Method };
            let state = match method.function {
                None if method.attributes.has("Abstract") => State::Abstract,
                _ if !is_shown(method.attributes) => State::Private,
                None => State::Elsewhere(role),
                Some(function) => reader.method(&name, &method.name, function, role),
            };
            methods.push(Method { name: method.name.clone(), state });
        }
        let properties = definition.properties.iter().filter(|it| is_shown(it.attributes));
        Self {
            superclasses: definition.superclasses.clone(),
            properties: properties.map(|property| property.name.clone()).collect(),
            has_constructor: function.is_some(),
            refusal,
            is_hidden: definition.attributes.has("Hidden"),
            methods,
            ..Self::with_constructor(reader.file, name.clone(), constructor)
        }
    }

    /// Describes a method that has a file of its own in the class's folder.
    pub fn method_in_file(&self, reader: &mut Reader, name: &str) -> State {
        let declared = self.methods.iter().find(|method| method.name == name);
        let role = match declared.map(|method| &method.state) {
            None => Role::Method,
            Some(State::Elsewhere(role)) => *role,
            Some(_) => return State::Private,
        };
        let Some(function) = reader.syntax.main_function() else { return State::Private };
        reader.method(&self.name, name, function, role)
    }
}

fn is_shown(attributes: Attributes) -> bool {
    attributes.is_public() && !attributes.has("Hidden")
}

fn constructor(
    reader: &mut Reader,
    name: &str,
    function: Option<&Function>,
    mut help: Help,
) -> Declaration {
    if !help.is_written {
        help.description = format!("Creates a {name} object.");
    }
    let declaration = match function {
        Some(function) => reader.declare(name, function, help, None),
        None => reader.describe(name, help, Inputs::none()),
    };
    let line = reader.syntax.statements[0].line();
    Declaration { line, ..declaration.into_member(name, Role::Constructor) }
}

impl Reader<'_> {
    fn method(&mut self, class: &str, name: &str, function: &Function, role: Role) -> State {
        let reason = match name {
            _ if name.starts_with('_') => return State::Private,
            "delete" if role == Role::Method => {
                "It is the class's destructor. Release the object's handle."
            }
            _ if HOOKS.contains(&name) => "The engine calls it, to index, save or load an object.",
            _ if role == Role::Method && function.parameters.is_empty() => {
                "It has no parameter for its object. Add one, or declare it Static."
            }
            _ => {
                let help = Help::of(self.syntax, function, &format!("{class}.{name}"));
                let object_of = (role == Role::Method).then_some(class);
                let declaration = self.declare(name, function, help, object_of);
                return State::Served(Box::new(declaration.into_member(class, role)));
            }
        };
        State::LeftOut { line: self.syntax.statements[function.header].line(), reason }
    }
}
