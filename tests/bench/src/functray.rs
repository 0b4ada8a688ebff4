//! Runs `functray` as a user would, on a home of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::Client;
use crate::processes::Server;

pub struct Programs {
    pub functray: PathBuf,
    pub python: PathBuf,
}

pub struct Functray<'a> {
    programs: &'a Programs,
    scratch: TempDir,
}

impl<'a> Functray<'a> {
    pub fn new(programs: &'a Programs) -> Result<Self> {
        let functray = Self { programs, scratch: TempDir::with_prefix("functray-")? };
        fs::create_dir(functray.temporary_folder())?;
        Ok(functray)
    }

    /// A place for the test's own files.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.path("tmp")
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(&self.programs.functray);
        command.args(words).env("FUNCTRAY_HOME", self.home());
        // A keychain entry would outlive the scratch home.
        command.env("FUNCTRAY_STORE", "file").env_remove("MW_MCP_SERVER_EXTENSION_FILE");
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.temporary_folder())));
        command
    }

    /// A command that runs functions, on the same engines as the peers.
    pub fn engine_command(&self, words: &[&str], sources: &Sources) -> Command {
        let mut command = self.command(words);
        command.args(["--engine", "octave", "--python"]).arg(&self.programs.python);
        command.args(&sources.0);
        command
    }

    /// Saves the engines too: `functray stdio` that names one does not use the owner.
    pub fn save(&self, sources: &Sources) -> Result<()> {
        output(&mut self.command(&["settings", "--engine", "octave"]))?;
        let mut add = self.command(&["source", "add", "--python"]);
        output(add.arg(&self.programs.python).args(&sources.0)).map(drop)
    }

    pub fn create_token(&self, name: &str, rules: &[impl AsRef<str>]) -> Result<Token> {
        let rules = rules.iter().flat_map(|rule| ["--rule", rule.as_ref()]);
        let printed = output(self.command(&["token", "create", name]).args(rules))?;
        let (id, _) = printed.split_once(':').context("`token create` printed no token")?;
        Ok(Token { id: id.to_owned(), text: printed.trim().to_owned() })
    }

    /// A process that serves `sources` by itself.
    pub fn stdio(&self, mode: &str, sources: &Sources) -> Result<Client> {
        Client::stdio(&mut self.engine_command(&["stdio", "--mode", mode], sources))
    }

    /// The text of a tool result. A long one is in a file, which a caller who wants it must read.
    pub fn whole_text(&self, result: &Value) -> Result<String> {
        let text = result["content"][0]["text"].as_str().context("a result without text")?;
        match text.find("result-").zip(text.find(".txt")) {
            Some((start, end)) => {
                let file = self.home().join("results").join(&text[start..end + ".txt".len()]);
                Ok(fs::read_to_string(file)?)
            }
            None => Ok(text.to_owned()),
        }
    }

    /// Has the held vector saved in the temporary folder, which must be a data folder, and reads it.
    pub fn saved_doubles(
        &self,
        client: &mut Client,
        handle: &str,
        count: usize,
    ) -> Result<Vec<f64>> {
        let file = self.temporary_folder().join(format!("{handle}.npy"));
        client.call("change-value", &json!({"handle": handle, "save": file}))?;
        let bytes = fs::read(file)?;
        let doubles = bytes[bytes.len().saturating_sub(8 * count)..].as_chunks().0;
        Ok(doubles.iter().copied().map(f64::from_le_bytes).collect())
    }

    /// Starts the home's owner.
    pub fn serve(&self, sources: &Sources) -> Result<Server> {
        Server::start(&mut self.engine_command(&["serve", "--port", "0"], sources))
    }
}

#[derive(Clone)]
pub struct Token {
    pub id: String,
    pub text: String,
}

/// The flags that name sources.
pub struct Sources(Vec<PathBuf>);

impl Sources {
    pub const SAVED: Self = Self(Vec::new());

    pub fn new(flag: &str, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().flat_map(|path| [flag.into(), path]).collect())
    }

    pub fn functions(folder: PathBuf) -> Self {
        Self::new("--functions", [folder])
    }
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let (words, error) = (command.get_args().take(2), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "functray {:?} failed: {error}", Vec::from_iter(words));
    Ok(String::from_utf8(output.stdout)?)
}

/// Saves a source in one step, as editors do.
pub fn write_source(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a source has a folder")?)?;
    let draft = path.with_extension("draft");
    fs::write(&draft, text)?;
    Ok(fs::rename(draft, path)?)
}
