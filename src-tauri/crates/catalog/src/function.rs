use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use functray_base::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Annotations, Builtin, Declaration, InputSchema, Language, Role, Source, advertised, matlab,
    walk::package_root,
};

/// A function with its place in the catalog.
#[derive(Debug)]
pub struct Function {
    /// `SET__SCRIPT.NAME`
    pub id: String,
    pub set: String,
    /// `SET__SCRIPT`
    pub script: String,
    pub category: String,
    /// The file that declares it.
    pub file: PathBuf,
    pub declaration: Declaration,
    pub builtin: Option<Builtin>,
    advertised: OnceLock<InputSchema>,
    checker: OnceLock<Result<Box<Checker>, String>>,
}

/// A function's schema, in the forms that its calls need.
#[derive(Debug)]
pub struct Checker {
    pub schema: Value,
    pub validator: jsonschema::Validator,
}

/// A function as clients see it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FunctionRecord {
    pub id: String,
    pub name: String,
    pub title: String,
    pub description: String,
    pub category: String,
    pub tags: Vec<String>,
    #[cfg_attr(feature = "typescript", ts(type = "object"))]
    pub input_schema: InputSchema,
    pub annotations: Annotations,
}

impl Function {
    pub fn new(source: &Source, file: &Path, mut declaration: Declaration) -> Self {
        let language = &mut declaration.signature.language;
        if *language == Language::Matlab && source.language == Some(Language::Octave) {
            *language = Language::Octave;
        }
        let (set, script) = script_of(source, file);
        let category = declaration.category.as_ref().or(source.category.as_ref());
        Self {
            id: format!("{script}.{}", declaration.name),
            set,
            script,
            category: category.map_or("general", String::as_str).to_owned(),
            file: file.to_owned(),
            declaration,
            builtin: None,
            advertised: OnceLock::new(),
            checker: OnceLock::new(),
        }
    }

    /// What rules see of another member of this one's class, such as a property.
    pub fn member(&self, name: &str) -> Self {
        let own = &self.declaration.name;
        let role = self.declaration.signature.member.as_ref().map(|member| member.role);
        let class = own.rsplit_once('.').filter(|_| role != Some(Role::Constructor));
        self.sibling(&format!("{}.{name}", class.map_or(own.as_str(), |(class, _)| class)))
    }

    /// What rules would see of a function with this name beside this one.
    pub fn sibling(&self, name: &str) -> Self {
        Self {
            id: format!("{}.{name}", self.script),
            set: self.set.clone(),
            script: self.script.clone(),
            category: self.category.clone(),
            file: self.file.clone(),
            declaration: Declaration {
                tags: self.declaration.tags.clone(),
                ..Declaration::default()
            },
            builtin: None,
            advertised: OnceLock::new(),
            checker: OnceLock::new(),
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    pub fn record(&self, tool_name: &str) -> FunctionRecord {
        let Declaration { title, description, tags, annotations, .. } = &self.declaration;
        FunctionRecord {
            id: self.id.clone(),
            name: tool_name.to_owned(),
            title: title.clone(),
            description: description.clone(),
            category: self.category.clone(),
            tags: tags.clone(),
            input_schema: self.advertised_schema().clone(),
            annotations: annotations.clone(),
        }
    }

    pub fn advertised_schema(&self) -> &InputSchema {
        self.advertised.get_or_init(|| advertised::schema(&self.declaration))
    }

    /// Built on first use.
    pub fn checker(&self) -> Result<&Checker, &String> {
        let build = || {
            let schema = self.declaration.input_schema.parse().into();
            Ok(Box::new(Checker { validator: compile_schema(&schema)?, schema }))
        };
        self.checker.get_or_init(build).as_deref()
    }
}

pub(super) fn compile_schema(schema: &Value) -> Result<jsonschema::Validator, String> {
    jsonschema::validator_for(schema).map_err(|fault| match fault.instance_path().as_str() {
        "" => fault.to_string(),
        place => format!("at {place}, {fault}"),
    })
}

/// The file's `SET` and its `SET__SCRIPT`.
pub(super) fn script_of(source: &Source, file: &Path) -> (String, String) {
    // A module's ids stay the same when it moves code between its files.
    if let Some(module) = &source.module {
        let set = source.set.as_ref().unwrap_or(module);
        let script = module.rsplit('.').next().unwrap_or(module);
        return (set.clone(), format!("{set}__{script}"));
    }
    let file = &matlab::outside_class_folder(file);
    let (stem, folder) = (files::stem_of(file), files::name_of(package_root(file)));
    let own = stem.split_once("__").filter(|(set, script)| {
        files::has_extension(file, "py") && !set.is_empty() && !script.is_empty()
    });
    let (set, script) = own.unwrap_or((source.set.as_deref().unwrap_or(&folder), &stem));
    (set.to_owned(), format!("{set}__{script}"))
}
