//! The process that stays: it serves, and gives the core its hold on the desktop.

use std::process::Command;

use functray_base::{Error, ErrorCode};
use tauri::{AppHandle, Context, Manager, RunEvent};
use tauri_plugin_autostart::ManagerExt;
use tauri_plugin_clipboard_manager::ClipboardExt;
use tauri_plugin_notification::NotificationExt;

use crate::{
    app::{App, Desktop, Notice},
    tray, window,
};

/// Starts with no window, as at login.
pub const HIDDEN_FLAG: &str = "--hidden";

pub fn run(context: Context, hidden: bool) -> anyhow::Result<()> {
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut shell = tauri::Builder::default()
        .plugin(tauri_plugin_autostart::Builder::new().arg(HIDDEN_FLAG).build())
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_notification::init())
        .build(context)?;
    // Only the window's process belongs in the Dock.
    #[cfg(target_os = "macos")]
    shell.set_activation_policy(tauri::ActivationPolicy::Accessory);

    let Some(app) = App::launch(desktop(shell.handle())?, hidden)? else { return Ok(()) };
    shell.run(move |shell, event| match event {
        RunEvent::Ready => {
            // Without a tray, launching Functray again still opens the window, which has Quit.
            if let Err(cause) = tray::show(shell, &app) {
                tracing::warn!(
                    "There is no tray icon ({cause}). Launch Functray again to open this window."
                );
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => app.open_window(None),
        RunEvent::Exit => app.shut_down(),
        _ => {}
    });
    Ok(())
}

fn desktop(shell: &AppHandle) -> anyhow::Result<Desktop> {
    let program = tauri::process::current_binary(&shell.env())?;
    let [clipboard, notifier, asked, told, quitter, restarter] = [(); 6].map(|()| shell.clone());
    Ok(Desktop {
        window: Box::new(move || {
            let mut command = Command::new(&program);
            command.arg(window::FLAG);
            command
        }),
        copy: Box::new(move |text| clipboard.clipboard().write_text(text).map_err(failed("copy"))),
        notify: Box::new(move |Notice { title, body }| {
            let notification =
                notifier.notification().builder().title(title).body(as_plain_text(body));
            let _ =
                notification.show().inspect_err(|cause| tracing::info!(%cause, "Cannot notify"));
        }),
        starts_at_login: Box::new(move || asked.autolaunch().is_enabled().unwrap_or(false)),
        start_at_login: Box::new(move |on| {
            let login = told.autolaunch();
            if on { login.enable() } else { login.disable() }
                .map_err(failed("change the login item"))
        }),
        quit: Box::new(move || quitter.exit(0)),
        restart: Box::new(move || restarter.request_restart()),
    })
}

/// Linux desktops read a notification's body as markup.
fn as_plain_text(body: String) -> String {
    if cfg!(target_os = "linux") { body.replace('&', "&amp;").replace('<', "&lt;") } else { body }
}

fn failed<E: std::fmt::Display>(verb: &str) -> impl FnOnce(E) -> Error {
    move |cause| Error::new(ErrorCode::Io, format!("Cannot {verb}: {cause}"))
}
