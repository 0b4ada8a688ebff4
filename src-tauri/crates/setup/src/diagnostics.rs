//! What a report of a fault needs, for the user to paste into one.

use std::env::consts::{ARCH, OS};

use functray_base::{Home, VERSION, log};
use functray_engine::interpreters::{find_matlab, find_octave, python_for};
use functray_server::store::Settings;

const LOG_LINES: usize = 200;

/// It needs no server and no keychain, since they may be what is wrong. It blocks.
pub fn report(home: &Home) -> String {
    let settings = Settings::load(home).map(|settings| Settings {
        // It may hold a password.
        startup_code: format!("{} bytes", settings.startup_code.len()),
        ..settings
    });
    let root = settings.as_ref().ok().and_then(|settings| settings.matlab_root.as_deref());
    format!(
        "Functray {VERSION} on {OS} {ARCH}\nHome: {:?}\nMATLAB: {:?}\nOctave: {:?}\nPython: {:?}\n\
         {settings:?}\n\n{}\n",
        home.path(),
        find_matlab(root),
        find_octave(),
        python_for(None, home.path()).ok(),
        log::tail(home, LOG_LINES)
    )
}
