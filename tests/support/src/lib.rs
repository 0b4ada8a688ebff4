//! What the crates' unit tests share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proptest::test_runner::{Config, RngSeed};

/// Fails if a generated file, relative to the workspace, has other text. It is then rewritten, so the fix is
/// to commit it.
#[track_caller]
pub fn check_generated(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::write(&path, text).unwrap();
        panic!("{file} was stale, and has been written again. Commit it.");
    }
}

/// Property tests repeat exactly, unless `PROPTEST_RNG_SEED` asks for another run.
pub fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    let rng_seed =
        if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    Config { rng_seed, ..config }
}

/// Makes a home in `folder` that keeps its state in a file, so that a test cannot reach the
/// developer's own keychain.
pub fn home_without_keychain(folder: &Path) -> PathBuf {
    let home = folder.join("home");
    fs::create_dir(&home).unwrap();
    fs::write(home.join("store.json"), r#"{"format": 1, "account": null, "hasEnv": false}"#)
        .unwrap();
    let state = r#"{"format": 1, "sources": [], "tokens": [], "env": {}}"#;
    fs::write(home.join("state.json"), state).unwrap();
    home
}
