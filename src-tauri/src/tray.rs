//! The tray icon and its menu.

use std::sync::Arc;

use functray_agent_config::Agent;
use tauri::{
    AppHandle, Wry,
    image::Image,
    include_image,
    menu::{Menu, MenuBuilder, MenuItem, SubmenuBuilder},
    tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent},
};

use crate::app::{App, Look, News, Status};

struct Tray {
    icon: TrayIcon,
    status: MenuItem<Wry>,
    stop: MenuItem<Wry>,
    menu: Menu<Wry>,
    /// The entries under the status, with the lines that they show.
    jobs: Vec<(String, MenuItem<Wry>)>,
}

pub fn show(shell: &AppHandle, app: &Arc<App>) -> tauri::Result<()> {
    let status = MenuItem::new(shell, "Starting…", false, None::<&str>)?;
    let stop = MenuItem::with_id(shell, "stop", "Stop MATLAB", false, None::<&str>)?;
    let agents = Agent::KNOWN.into_iter().chain([Agent::Generic]);
    let connect = agents.fold(SubmenuBuilder::new(shell, "Connect"), |menu, agent| {
        menu.text(agent.to_string(), format!("{}…", agent.title()))
    });
    let menu = MenuBuilder::new(shell)
        .item(&status)
        .separator()
        .text("open", "Open Functray")
        .text("reload", "Reload")
        .item(&connect.build()?)
        .item(&stop)
        .separator()
        .text("quit", "Quit")
        .build()?;

    let (on_menu, on_click) = (app.clone(), app.clone());
    let icon = TrayIconBuilder::with_id("functray")
        .icon(image(Look::Running))
        .menu(&menu)
        .show_menu_on_left_click(cfg!(target_os = "macos"))
        .on_menu_event(move |_, event| match event.id().as_ref() {
            "open" => on_menu.open_window(None),
            "reload" => on_menu.reload_and_notify(),
            "stop" => on_menu.stop_matlab(),
            "quit" => on_menu.ask_to_quit(),
            job if job.starts_with("job-") => on_menu.open_window(Some(News::Activity)),
            agent => on_menu.open_window(agent.parse().ok().map(|agent| News::Connect { agent })),
        })
        .on_tray_icon_event(move |_, event| {
            if let TrayIconEvent::Click { button, button_state, .. } = event
                && (button, button_state) == (MouseButton::Left, MouseButtonState::Up)
                && !cfg!(target_os = "macos")
            {
                on_click.open_window(None);
            }
        })
        .build(shell)?;

    let mut tray = Tray { icon, status, stop, menu, jobs: Vec::new() };
    let mut statuses = app.statuses();
    // The server may have had its say before the tray was made.
    if !statuses.borrow().text.is_empty() {
        statuses.mark_changed();
    }
    tauri::async_runtime::spawn(async move {
        while statuses.changed().await.is_ok() {
            let status = statuses.borrow_and_update().clone();
            let _ = tray.show(&status);
        }
    });
    Ok(())
}

impl Tray {
    fn show(&mut self, status: &Status) -> tauri::Result<()> {
        self.icon.set_icon(Some(image(status.look)))?;
        self.icon.set_tooltip(Some(format!("Functray: {}", status.text)))?;
        self.stop.set_text(format!("Stop {}", status.matlab.unwrap_or("MATLAB")))?;
        self.stop.set_enabled(status.matlab.is_some())?;
        self.status.set_text(&status.text)?;
        self.show_jobs(&status.jobs)
    }

    fn show_jobs(&mut self, lines: &[String]) -> tauri::Result<()> {
        if self.jobs.iter().map(|(line, _)| line).eq(lines) {
            return Ok(());
        }
        self.jobs.drain(..).try_for_each(|(_, entry)| self.menu.remove(&entry))?;
        for line in lines {
            // A lone `&` would mark a shortcut key.
            let label = line.replace('&', "&&");
            let id = format!("job-{}", self.jobs.len());
            let entry = MenuItem::with_id(self.icon.app_handle(), id, label, true, None::<&str>)?;
            self.menu.insert(&entry, 1 + self.jobs.len())?;
            self.jobs.push((line.clone(), entry));
        }
        Ok(())
    }
}

fn image(look: Look) -> Image<'static> {
    match look {
        Look::Running => include_image!("icons/tray-running.png"),
        Look::Busy => include_image!("icons/tray-busy.png"),
        Look::NeedsAttention => include_image!("icons/tray-attention.png"),
    }
}
