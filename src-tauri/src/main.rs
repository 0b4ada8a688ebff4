//! The tray app. It starts itself again with `--window` to show the window, because only the end of
//! a process gives back all of a webview's memory and helper processes.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod app;
mod resident;
mod theme;
mod tray;
mod window;

fn main() -> anyhow::Result<()> {
    let context = tauri::generate_context!();
    match std::env::args_os().nth(1) {
        Some(flag) if flag == window::FLAG => window::run(context),
        flag => resident::run(context, flag.is_some_and(|flag| flag == resident::HIDDEN_FLAG)),
    }
}
