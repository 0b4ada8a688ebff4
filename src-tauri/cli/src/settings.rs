use anyhow::Result;
use clap::Args;
use functray_base::{Home, files};
use functray_engine::EngineChoice;
use functray_server::store::Store;

use crate::{args::one_of, terminal::say};

#[derive(Args)]
pub struct SettingsArgs {
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// What runs MATLAB code; auto prefers MATLAB
    #[arg(long, value_parser = one_of::<EngineChoice>())]
    engine: Option<EngineChoice>,
    /// MATLAB's folder; "" to search for it
    #[arg(long, value_name = "DIR")]
    matlab_root: Option<String>,
    /// Start MATLAB with the app, not on the first call
    #[arg(long, value_name = "BOOL")]
    start_matlab_early: Option<bool>,
    /// Runs in the base workspace when MATLAB or Octave starts
    #[arg(long, value_name = "CODE")]
    startup_code: Option<String>,
    /// Where calls run; "" for each source's own folder
    #[arg(long, value_name = "DIR")]
    working_folder: Option<String>,
    /// Where agents may read and save data files; repeat it for several, or "" for none
    #[arg(long, value_name = "DIR")]
    data_folder: Option<Vec<String>>,
    /// A larger value reaches an agent as a summary and a handle
    #[arg(long, value_name = "BYTES")]
    result_limit: Option<usize>,
    /// Keep a history of calls
    #[arg(long, value_name = "BOOL")]
    history: Option<bool>,
    /// Keep arguments and results in the history
    #[arg(long, value_name = "BOOL")]
    record_arguments: Option<bool>,
}

pub fn run(args: SettingsArgs, home: Home) -> Result<()> {
    let folder = |given: String| (!given.is_empty()).then(|| files::resolve(given.as_ref()));
    let settings = Store::new(home).change_settings(|settings| {
        set(&mut settings.port, args.port);
        set(&mut settings.engine, args.engine);
        set(&mut settings.matlab_root, args.matlab_root.map(folder));
        set(&mut settings.start_matlab_early, args.start_matlab_early);
        set(&mut settings.startup_code, args.startup_code);
        set(&mut settings.working_folder, args.working_folder.map(folder));
        let data_folders = args.data_folder.map(|given| given.into_iter().filter_map(folder));
        set(&mut settings.data_folders, data_folders.map(Vec::from_iter));
        set(&mut settings.result_limit, args.result_limit);
        set(&mut settings.history, args.history);
        set(&mut settings.record_arguments, args.record_arguments);
    })?;
    say(serde_json::to_string_pretty(&settings)?)
}

fn set<T>(setting: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *setting = given;
    }
}
