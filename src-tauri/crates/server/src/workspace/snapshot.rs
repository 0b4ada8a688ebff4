use std::{collections::HashMap, path::PathBuf, sync::Arc};

use functray_base::{Error, ErrorCode, Result, files::Stamp};
use functray_catalog::{Catalog, Function, LoadRules, LoadedSource, Loader, Omission};
use functray_engine::{Codebase, MatlabKind, Setup, interpreters};
use parking_lot::Mutex;

use super::{Options, StateNeeded};
use crate::{
    access::{Caller, Rules, Verdict, View},
    store::{Settings, State, Store},
    tools::Helper,
};

/// The catalog, state and settings at one moment. A call keeps its own to the end.
pub struct Snapshot {
    pub catalog: Arc<Catalog>,
    pub state: Arc<State>,
    pub settings: Settings,
    pub(super) setup: Arc<Setup>,
    pub(super) revision: Stamp,
    pub(super) edits: u64,
    views: Arc<Mutex<HashMap<Caller, Arc<View>>>>,
    pub(super) codebases: Mutex<Vec<(Arc<LoadedSource>, Arc<Codebase>)>>,
}

impl Snapshot {
    /// Takes over from `last` whatever has not changed, unless told to `reread`.
    pub(super) fn take(
        options: &Options,
        store: &Store,
        loader: &mut Loader,
        last: Option<&Self>,
        edits: u64,
        reread: bool,
    ) -> Result<Self> {
        // Read first, so that a save during the load shows as a change.
        let revision = store.revision();
        let unchanged = last.filter(|last| last.revision == revision);
        let state = match unchanged {
            Some(last) => last.state.clone(),
            None if needs_state(options, store)? => Arc::new(store.load()?),
            None => Arc::default(),
        };
        let (settings, setup) = match unchanged.filter(|_| !reread) {
            Some(last) => (last.settings.clone(), last.setup.clone()),
            None => {
                let settings = Settings::load(&options.home)?;
                let setup = Arc::new(setup(options, &settings, &state));
                (settings, setup)
            }
        };

        let sources =
            if options.serves_saved_sources() { &state.sources } else { &options.sources };
        let rules = LoadRules {
            on_octave: setup.matlab_kind == MatlabKind::Octave,
            reserve_builtin_names: options.stand_in,
        };
        let loaded = loader.load(&[sources, &options.extra_sources[..]].concat(), rules, reread);
        let same_catalog = last.filter(|last| last.catalog.is_same_as(&loaded));
        let catalog = same_catalog.map_or_else(|| Arc::new(loaded), |last| last.catalog.clone());
        let views = same_catalog.and(unchanged).map(|last| last.views.clone()).unwrap_or_default();
        let mut codebases = last.map(|last| last.codebases.lock().clone()).unwrap_or_default();
        codebases.retain(|(old, _)| catalog.sources.iter().any(|new| Arc::ptr_eq(old, new)));
        let codebases = Mutex::new(codebases);
        Ok(Self { catalog, state, settings, setup, revision, edits, views, codebases })
    }

    /// The engine that MATLAB code runs on.
    pub fn matlab_kind(&self) -> MatlabKind {
        self.setup.matlab_kind
    }

    /// Those that do not depend on the caller.
    pub(crate) fn data_folders(&self) -> Vec<PathBuf> {
        self.setup.working_folder.iter().chain(&self.settings.data_folders).cloned().collect()
    }

    /// Why a name is not served, if the caller's rules would allow it.
    pub(crate) fn why_left_out(&self, caller: &Caller, name: &str) -> Option<&str> {
        let view = self.view(caller).ok()?;
        let mut omissions = self.catalog.sources.iter().flat_map(|source| &source.omissions);
        let found = omissions.find(|Omission { function, .. }| {
            let own = &function.declaration.name;
            [&function.id, own, &own.replace('.', "_")].iter().any(|known| *known == name)
                && view.rules.as_ref().is_none_or(|rules| rules.would_allow(function))
        });
        found.map(|omission| omission.reason.as_str())
    }

    /// What the caller may see now. This is the one place where rules are enforced.
    pub fn view(&self, caller: &Caller) -> Result<Arc<View>> {
        let revoked = || {
            Error::new(ErrorCode::Unauthorized, "The access token was revoked, or never existed.")
        };
        let token = caller
            .token()
            .map(|id| self.state.tokens.iter().find(|token| token.id == id).ok_or_else(revoked))
            .transpose()?;
        if let Some(token) = token {
            token.check_usable(functray_base::unix_now())?;
        }
        if let Some(view) = self.views.lock().get(caller) {
            return Ok(view.clone());
        }
        let rules = token.map(|token| Rules::parse(&token.rules)).transpose()?;
        let verdict = |function: &Function| match &rules {
            Some(rules) => rules.verdict(function),
            None if function.is_builtin() && *caller != Caller::StandIn => Verdict::Deny,
            None => Verdict::Allow,
        };
        let is_left = |helper: &Helper| !rules.as_ref().is_some_and(|rules| rules.deny(*helper));
        let helpers = (*caller != Caller::StandIn).then(|| Helper::all().filter(is_left).collect());
        let mut view = View::new(&self.catalog, verdict, helpers);
        view.rules = rules;
        let view = Arc::new(view);
        self.views.lock().insert(caller.clone(), view.clone());
        Ok(view)
    }
}

fn needs_state(options: &Options, store: &Store) -> Result<bool> {
    Ok(match options.state_needed {
        _ if options.serves_saved_sources() => true,
        StateNeeded::All => true,
        StateNeeded::Env => store.has_env()?,
        StateNeeded::None => false,
    })
}

fn setup(options: &Options, settings: &Settings, state: &State) -> Setup {
    let matlab_root = options.matlab_root.clone().or(settings.matlab_root.clone());
    let choice = options
        .engine
        .or(options.matlab_root.as_ref().map(|_| Default::default()))
        .unwrap_or(settings.engine);
    Setup {
        home: options.home.clone(),
        matlab_kind: interpreters::matlab_kind(choice, matlab_root.as_deref()),
        matlab_root,
        python: options.python.clone(),
        startup_code: settings.startup_code.clone(),
        working_folder: options.working_folder.clone().or(settings.working_folder.clone()),
        shares_folder: options.stand_in,
        env: state.env.clone(),
    }
}
