//! Installs what the tasks need: system packages through apt, and the rest under `target/tools`.
//! Where there is no apt, it names what to install.

use std::{
    env::{self, consts},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

use crate::root;

pub const ENGINE_PACKAGES: &[&str] =
    &["build-essential", "octave", "gnuplot-nox", "fonts-freefont-otf", "python3"];
pub const APP_PACKAGES: &[&str] =
    &["pkg-config", "libwebkit2gtk-4.1-dev", "librsvg2-dev", "libxdo-dev"];
pub const KEYCHAIN_PACKAGES: &[&str] = &["dbus", "dbus-x11", "gnome-keyring", "libsecret-tools"];

pub fn tools() -> PathBuf {
    root().join("target/tools")
}

/// A program that cargo built.
pub fn built(profile: &str, name: &str) -> PathBuf {
    let target =
        env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from);
    target.join(profile).join(format!("{name}{}", consts::EXE_SUFFIX))
}

/// Installs the missing Debian packages, saying so first.
pub fn packages(sh: &Shell, wanted: &[&str]) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    if which::which("apt-get").is_err() {
        println!("Without apt, install the equivalents of these yourself: {}", wanted.join(" "));
        return Ok(());
    }
    let format = "${db:Status-Status}";
    let is_installed = |name: &str| {
        cmd!(sh, "dpkg-query --show --showformat={format} {name}")
            .ignore_stderr()
            .read()
            .is_ok_and(|status| status.starts_with("installed"))
    };
    let missing: Vec<_> = wanted.iter().copied().filter(|name| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    println!("Installing missing system packages with apt: {}", missing.join(" "));
    let as_root: &[&str] = if cmd!(sh, "id -u").read()? == "0" { &[] } else { &["sudo"] };
    cmd!(sh, "env {as_root...} apt-get update -qq").run()?;
    Ok(cmd!(sh, "env {as_root...} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends {missing...}").run()?)
}

pub fn add_to_path(sh: &Shell, folder: &Path) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    sh.set_var(
        "PATH",
        env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&path)))?,
    );
    Ok(())
}

/// The full path of a program on the shell's `PATH`. Windows needs it for `.cmd` files.
pub fn program(sh: &Shell, name: &str) -> Result<PathBuf> {
    which::which_in(name, sh.var_os("PATH"), root())
        .with_context(|| format!("`{name}` was not found"))
}

/// Puts a Node.js that Vite accepts on the shell's `PATH`, and returns `npm`.
pub fn node(sh: &Shell) -> Result<PathBuf> {
    const ADVICE: &str = "Install Node.js 22 or later from nodejs.org.";
    if program(sh, "npm").is_err() {
        packages(sh, &["npm"])?;
    }
    let npm = program(sh, "npm").context(ADVICE)?;
    let version = cmd!(sh, "node --version").read().context(ADVICE)?;
    let numbers: Vec<u32> =
        version.trim_start_matches('v').split('.').filter_map(|part| part.parse().ok()).collect();
    if matches!(
        (numbers.first(), numbers.get(1)),
        (Some(20), Some(19..)) | (Some(22), Some(13..)) | (Some(24..), _)
    ) {
        return Ok(npm);
    }
    ensure!(cfg!(target_os = "linux"), "Node.js {version} is too old. {ADVICE}");
    // Debian 12 has Node 18. Newer builds are published as npm packages.
    let (package, prefix) = (
        format!("node-linux-{}", if consts::ARCH == "aarch64" { "arm64" } else { "x64" }),
        tools().join("node"),
    );
    let bin = prefix.join("node_modules").join(&package).join("bin");
    if !bin.exists() {
        println!("Node.js {version} is too old, so Node.js 22 goes into {}", prefix.display());
        cmd!(sh, "{npm} install --prefix {prefix} --ignore-scripts {package}@22").run()?;
    }
    add_to_path(sh, &bin)?;
    Ok(npm)
}

/// Runs one of the window's npm scripts, after installing its packages if they changed.
pub fn ui(sh: &Shell, script: &str) -> Result<()> {
    let npm = node(sh)?;
    let _in_ui = sh.push_dir(root().join("ui"));
    unless_current(
        sh,
        Path::new("package-lock.json"),
        Path::new("node_modules/.installed"),
        || Ok(cmd!(sh, "{npm} ci").run()?),
    )?;
    Ok(cmd!(sh, "{npm} run --silent {script}").run()?)
}

/// Makes a virtual environment that holds the requirements, and returns its interpreter.
pub fn python(sh: &Shell, name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = tools().join(name);
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    unless_current(sh, Path::new(requirements), &folder.join(".installed"), || {
        packages(sh, &["python3-venv"])?;
        let is_new_enough = "import sys; sys.exit(sys.version_info < (3, 11))";
        let Some(base) = ["python3", "python", "py"]
            .into_iter()
            .find(|base| cmd!(sh, "{base} -c {is_new_enough}").quiet().run().is_ok())
        else {
            bail!("Install Python 3.11 or later from python.org.");
        };
        cmd!(sh, "{base} -m venv --clear {folder}").run()?;
        Ok(cmd!(sh, "{python} -m pip install --quiet --requirement {requirements}").run()?)
    })?;
    Ok(python)
}

/// The interpreter that has pytest, the MCP SDK and the linters.
pub fn test_python(sh: &Shell) -> Result<PathBuf> {
    python(sh, "python", "tests/requirements.txt")
}

/// Installs conda-forge's build of the newest Octave that is tested, and returns its folder.
pub fn current_octave(sh: &Shell) -> Result<PathBuf> {
    const VERSION: &str = "10.3";
    let folder = tools().join(format!("octave-{VERSION}"));
    if !folder.join("bin/octave-cli").exists() {
        let micromamba = program(sh, "micromamba")
            .context("Install micromamba from mamba.readthedocs.io, and put it on PATH.")?;
        cmd!(sh, "{micromamba} create --quiet --yes --prefix {folder} --override-channels --channel conda-forge octave={VERSION}").run()?;
    }
    Ok(folder)
}

/// Installs unless `receipt` is a copy of `manifest`.
pub fn unless_current(
    sh: &Shell,
    manifest: &Path,
    receipt: &Path,
    install: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let wanted = sh.read_file(manifest)?;
    if sh.read_file(receipt).ok().as_ref() != Some(&wanted) {
        install()?;
        sh.write_file(receipt, wanted)?;
    }
    Ok(())
}

/// Builds both binaries, side by side in `target/debug`.
pub fn build_app(sh: &Shell) -> Result<()> {
    packages(sh, &[ENGINE_PACKAGES, APP_PACKAGES].concat())?;
    ui(sh, "build")?;
    Ok(cmd!(sh, "cargo build --locked --package functray --package functray-desktop").run()?)
}

/// Builds `functray` in `target/debug`, and returns its path.
pub fn build_cli(sh: &Shell) -> Result<PathBuf> {
    packages(sh, ENGINE_PACKAGES)?;
    cmd!(sh, "cargo build --locked").run()?;
    Ok(built("debug", "functray"))
}
