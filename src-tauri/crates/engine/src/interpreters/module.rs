//! Asks an interpreter where one of its modules is.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use functray_base::{Error, ErrorCode, Result, files::has_extension};

use super::activation;

/// A package's folder, or a module's `.py` file. `folders` are searched first. It blocks.
pub fn find_module(python: &Path, name: &str, folders: &[PathBuf]) -> Result<PathBuf> {
    let mut command = Command::new(python);
    command.args(["-B", "-c", include_str!("find_module.py"), name]).args(folders);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let output = command.envs(activation(python)).output().map_err(Error::io("run", python))?;

    // Start-up code may print too, so the answer is the last line.
    let last_line = |bytes| String::from_utf8_lossy(bytes).lines().last().unwrap_or("").to_owned();
    let python = python.display();
    match serde_json::from_str::<Option<PathBuf>>(&last_line(&output.stdout)) {
        Ok(Some(path)) if path.is_absolute() && (path.is_dir() || has_extension(&path, "py")) => {
            Ok(path)
        }
        Ok(Some(_)) => Err(Error::invalid(format!(
            "The module {name} has no Python source to read. Call it from a function in a file of \
             your own, and serve that with --functions."
        ))),
        Ok(None) => Err(Error::not_found(format!(
            "{python} has no module {name}. Install it there, or choose another interpreter with \
             --python or in the source's options."
        ))),
        Err(_) => {
            let cause = last_line(&output.stderr);
            Err(Error::new(
                ErrorCode::Engine,
                format!("{python} could not look for {name}. {cause}"),
            ))
        }
    }
}
