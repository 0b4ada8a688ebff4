use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::Subcommand;
use functray_base::Home;
use functray_server::store::Store;

use crate::terminal::say;

#[derive(Subcommand)]
pub enum EnvCommand {
    /// Keep a value in the keychain. It is asked for, or read from stdin, to stay out of the shell's history.
    Set { name: String },
    /// List the names
    List,
    /// Delete a value
    Remove { name: String },
}

pub fn run(command: EnvCommand, home: Home) -> Result<()> {
    let store = Store::new(home);
    match command {
        EnvCommand::Set { name } => {
            let value = match io::stdin().is_terminal() {
                true => rpassword::prompt_password("Value: ")?,
                false => io::read_to_string(io::stdin())?
                    .trim_start_matches('\u{feff}')
                    .trim_end_matches(['\r', '\n'])
                    .to_owned(),
            };
            Ok(store.set_env(&name, value.into())?)
        }
        EnvCommand::List => store.load()?.env.keys().try_for_each(say),
        EnvCommand::Remove { name } => Ok(store.remove_env(&name)?),
    }
}
