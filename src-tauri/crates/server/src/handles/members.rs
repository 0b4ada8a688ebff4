//! What rules say of the members of an object. They see one as `SET__SCRIPT.Class.name`.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use functray_base::{Ancestor, Result, Summary, Value, files::is_same_file};
use functray_catalog::{Function, LoadedSource, Role};

use crate::{
    access::{Caller, Tool, Verdict, View},
    workspace::Snapshot,
};

const NAMES_SHOWN: usize = 60;

/// One caller's rights to the objects that come from one function.
pub(crate) struct Members<'a> {
    snapshot: &'a Snapshot,
    view: Arc<View>,
    origin: &'a Tool,
    classes: RefCell<HashMap<Ancestor, Option<&'a Function>>>,
}

impl<'a> Members<'a> {
    pub fn new(snapshot: &'a Snapshot, caller: &Caller, origin: &'a Tool) -> Result<Self> {
        Ok(Self { snapshot, view: snapshot.view(caller)?, origin, classes: RefCell::default() })
    }

    /// Whether the caller may still have what the origin returned.
    pub fn may_reach_origin(&self) -> bool {
        self.view.find(&self.origin.function.id).is_some()
            || self.verdict_on(&self.origin.function) != Verdict::Deny
    }

    /// `lineage` is the object's class, and then the bases that have the member. It must be allowed
    /// under the nearest of them that is served, and no rule may deny it under another.
    pub fn verdict(&self, lineage: &[Ancestor], name: &str) -> Verdict {
        let own = match lineage.iter().find_map(|ancestor| self.served(ancestor)) {
            Some(class) => self.verdict_on(&class.member(name)),
            // With classes off, no token gets further into an object than its display.
            None if !self.origin.source.source.classes && self.view.rules.is_some() => {
                Verdict::Deny
            }
            None => lineage
                .first()
                .map_or(Verdict::Deny, |own| self.verdict_on(&self.unserved(own, name))),
        };
        own.max(self.guard(lineage, name))
    }

    /// The strictest of the rules that name the member under any of these classes.
    pub fn guard(&self, lineage: &[Ancestor], name: &str) -> Verdict {
        let under = |ancestor| match self.served(ancestor) {
            Some(class) => class.member(name),
            None => self.unserved(ancestor, name),
        };
        let named =
            lineage.iter().filter_map(|it| self.view.rules.as_ref()?.first_match(&under(it)));
        named.fold(Verdict::Allow, Verdict::max)
    }

    /// Takes what the caller may not reach out of each summary, and adds the methods that it may call.
    pub fn describe(&self, value: &mut Value) {
        value.children_mut().for_each(|part| self.describe(part));
        let Value::Summary(summary) = value else { return };
        let Summary { lineage, content, facts, is_object, has_objects, .. } = &mut **summary;
        facts.iter_mut().for_each(|(_, fact)| self.describe(fact));
        if lineage.is_empty() || !*is_object && !matches!(content, Some(Value::Record(_))) {
            return;
        }
        let is_guarded = |name: &String| self.guard(lineage, name) != Verdict::Allow;
        // A dataclass is shown as its fields, unless a rule guards one of them.
        if let Some(Value::Record(fields)) = content.take_if(|content| {
            matches!(content, Value::Record(fields) if fields.iter().any(|(name, _)| is_guarded(name)))
        }) {
            (*is_object, *has_objects) = (true, true);
            let names = fields.iter().map(|(name, _)| name.as_str().into());
            *facts = vec![("properties".to_owned(), Value::List(names.collect()))];
        }
        let methods = self.methods(lineage);
        facts.extend((!methods.is_empty()).then(|| ("methods".to_owned(), Value::List(methods))));
        let Some((_, Value::List(names))) = facts.iter_mut().find(|(name, _)| name == "properties")
        else {
            return;
        };
        let is_hidden = |name: &Value| matches!(name, Value::Text(name) if is_guarded(name));
        let shows_too_much = names.iter().any(is_hidden);
        names.retain(|name| matches!(name, Value::Text(name) if self.verdict(lineage, name) != Verdict::Deny));
        abridge(names);
        // A display often lists the properties' values.
        facts.retain(|(name, _)| name != "display" || !shows_too_much);
    }

    /// The ids of those that the caller may call on such an object. An override hides its base's.
    fn methods(&self, lineage: &[Ancestor]) -> Vec<Value> {
        let mut methods: Vec<&Function> = Vec::new();
        for class in lineage.iter().filter_map(|ancestor| self.served(ancestor)) {
            let prefix = class.member("").id;
            for Tool { function, .. } in
                self.view.tools.iter().filter(|it| it.function.id.starts_with(&prefix))
            {
                let name = &function.declaration.signature.function;
                let is_new =
                    methods.iter().all(|known| known.declaration.signature.function != *name);
                if is_new && self.verdict(lineage, name) != Verdict::Deny {
                    methods.push(function);
                }
            }
        }
        let mut ids = methods.iter().map(|function| function.id.as_str().into()).collect();
        abridge(&mut ids);
        ids
    }

    /// The class's constructor in the catalog, or else one of its methods.
    fn served(&self, ancestor: &Ancestor) -> Option<&'a Function> {
        let of_class = |source: &'a Arc<LoadedSource>| {
            let members = source.functions.iter().filter_map(|function| {
                let member = function.declaration.signature.member.as_ref()?;
                let is_alias = !function.declaration.name.contains(&member.class);
                let rank = (is_alias, member.role != Role::Constructor);
                (member.class == ancestor.name).then_some((rank, &**function))
            });
            let mut members = Vec::from_iter(members);
            members.sort_by_key(|(rank, _)| *rank);
            members.into_iter().map(|(_, function)| function)
        };
        let find = || {
            let sources = [&self.origin.source].into_iter().chain(&self.snapshot.catalog.sources);
            let in_file =
                sources.flat_map(of_class).find(|it| is_same_file(&it.file, &ancestor.file));
            // Libraries often tell another module for their classes, so the name may have to do.
            in_file.or_else(|| of_class(&self.origin.source).next())
        };
        *self.classes.borrow_mut().entry(ancestor.clone()).or_insert_with(find)
    }

    /// A class that is not served counts as one of the script that the object came from.
    fn unserved(&self, class: &Ancestor, name: &str) -> Function {
        self.origin.function.sibling(&format!("{}.{name}", class.name))
    }

    fn verdict_on(&self, function: &Function) -> Verdict {
        let Some(rules) = &self.view.rules else { return Verdict::Allow };
        let served = self.snapshot.catalog.functions().find(|served| served.id == function.id);
        rules.verdict(served.map_or(function, Arc::as_ref))
    }
}

fn abridge(names: &mut Vec<Value>) {
    if names.len() > NAMES_SHOWN {
        let more = format!("... and {} more", names.len() - NAMES_SHOWN);
        names.splice(NAMES_SHOWN.., [Value::Text(more)]);
    }
}
