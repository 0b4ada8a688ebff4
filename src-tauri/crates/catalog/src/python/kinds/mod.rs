//! Works out what a parameter with no declared type seems to be.
//!
//! A false sign can give a wrong answer, and a missing one only a refusal. So a use that suits
//! both text and numbers, such as `len(x)` or `a + b`, is no sign.

mod calls;
mod operands;
mod scope;
mod uses;
mod words;

use std::{collections::HashMap, rc::Rc};

use enumset::enum_set;
use ruff_python_ast::{AnyParameterRef, StmtFunctionDef};

use self::{
    scope::Scope,
    uses::{Signs, Uses},
};
use super::{
    docstring::Docstring,
    expr::{self, head},
    module::{Binding, Module},
};
use crate::{Kind, Kinds};

const NONE: Kinds = Kinds::empty();
const NUMBER: Kinds = enum_set!(Kind::Number);
const INTEGER: Kinds = enum_set!(Kind::Number | Kind::Integer);
const FLOAT: Kinds = enum_set!(Kind::Number | Kind::Float);
const ARRAY: Kinds = enum_set!(Kind::Number | Kind::Array);
const BOOLEAN: Kinds = enum_set!(Kind::Boolean);
const TEXT: Kinds = enum_set!(Kind::Text);
const LIST: Kinds = enum_set!(Kind::List);
const RECORD: Kinds = enum_set!(Kind::Record);
/// The kinds that turn one type of number into another.
const CONVERTING: Kinds = enum_set!(Kind::Integer | Kind::Float);

/// How many calls deep a parameter is followed.
const DEEPEST_CALL: usize = 4;

/// Each function's body is read once, however many others call it.
#[derive(Default)]
pub struct Inference {
    functions: HashMap<*const StmtFunctionDef, Rc<Evidence>>,
    /// By function, parameter and depth.
    followed: HashMap<(*const StmtFunctionDef, usize, usize), Signs>,
}

/// What one function says of its parameters, by their index.
struct Evidence {
    indices: HashMap<String, usize>,
    /// From the hint and the docstring.
    written: Vec<Kinds>,
    defaults: Vec<Kinds>,
    uses: Vec<Uses>,
    has_numpy: bool,
}

impl Inference {
    /// The kinds of the parameter at this index, or of its items if it is `*args`.
    pub fn kinds(&mut self, module: &Module, function: &StmtFunctionDef, index: usize) -> Kinds {
        let signs = self.signs(module, function, index, 0);
        let mut kinds = signs.kinds;
        if signs.needs_list && kinds.remove(Kind::Array) {
            kinds |= LIST;
        }
        if kinds.is_superset(CONVERTING) { kinds - CONVERTING } else { kinds }
    }

    fn signs(
        &mut self,
        module: &Module,
        function: &StmtFunctionDef,
        index: usize,
        depth: usize,
    ) -> Signs {
        if let Some(signs) = self.followed.get(&(function, index, depth)) {
            return *signs;
        }
        let evidence = self.evidence(module, function);
        let mut signs = evidence.own_signs(index);
        // A shared helper may take text as well as numbers, where this caller does not.
        let ignored =
            if signs.kinds.contains(Kind::Number) { CONVERTING | TEXT } else { CONVERTING };
        for call in evidence.uses[index].calls.iter().filter(|_| depth < DEEPEST_CALL) {
            let index = match &call.keyword {
                Some(keyword) => self.evidence(module, &call.callee).indices.get(keyword).copied(),
                None => Some(call.position),
            };
            if let Some(index) = index {
                let inner = self.signs(module, &call.callee, index, depth + 1);
                signs.kinds |= inner.kinds - ignored;
                signs.needs_list |= inner.needs_list;
            }
        }
        self.followed.insert((function, index, depth), signs);
        signs
    }

    fn evidence(&mut self, module: &Module, function: &StmtFunctionDef) -> Rc<Evidence> {
        let gather = || Rc::new(Evidence::gather(module, function));
        self.functions.entry(function).or_insert_with(gather).clone()
    }
}

impl Evidence {
    fn gather(module: &Module, function: &StmtFunctionDef) -> Self {
        let parameters = || function.parameters.iter();
        let indices: HashMap<_, _> =
            parameters().map(|parameter| parameter.name().to_string()).zip(0..).collect();
        let docstring =
            Docstring::parse(expr::docstring(&function.body), |name| indices.contains_key(name));
        let mut scope = Scope::new(module);
        let mut written = Vec::new();
        let mut defaults = Vec::new();
        for parameter in parameters() {
            let texts = [&hint_text(module, parameter), docstring.type_of(parameter.name())];
            written
                .push(texts.iter().flat_map(|text| words::kinds(text, module.has_numpy)).collect());
            defaults.push(parameter.default().map_or(NONE, |default| scope.kinds_of(default)));
        }
        for (index, parameter) in parameters().enumerate() {
            scope.add_parameter(parameter, index, defaults[index] | written[index]);
        }
        let uses = uses::find(function, &mut scope);
        Self { indices, written, defaults, uses, has_numpy: scope.has_numpy }
    }

    fn own_signs(&self, index: usize) -> Signs {
        let mut default = self.defaults[index];
        // In `x=0`, documented as a float, the 0 is only short for 0.0.
        if self.written[index].contains(Kind::Number) {
            default -= CONVERTING;
        }
        let mut signs = self.uses[index].signs;
        // A list needs no converting for a function whose own default is one.
        if !self.has_numpy || default.contains(Kind::List) {
            signs.kinds -= Kind::Array;
        }
        signs.kinds |= self.written[index] | default;
        signs
    }
}

/// The hint as it is written, or as the alias or the import that it names is.
fn hint_text(module: &Module, parameter: AnyParameterRef) -> String {
    let Some(hint) = parameter.annotation() else { return String::new() };
    match module.bindings.get(&head(hint)) {
        _ if let Some(quoted) = expr::string(hint) => quoted.to_owned(),
        Some(Binding::Value(alias)) => module.text_of(alias),
        Some(Binding::Import(path)) if hint.is_name_expr() => path.clone(),
        _ => module.text_of(hint),
    }
}
