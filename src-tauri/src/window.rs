//! The window's process. It passes lines between the page and the tray app, which holds the other
//! ends of its standard input and output.

use std::{
    io::{self, Write},
    sync::Mutex,
    thread,
};

use tauri::{
    AppHandle, Context, Manager, State, WebviewUrl, WebviewWindow, WebviewWindowBuilder,
    ipc::{Channel, InvokeResponseBody},
};

use crate::app::RAISE;

pub const FLAG: &str = "--window";

/// Lines wait here until the page listens.
#[derive(Default)]
struct Inbox {
    page: Option<Channel>,
    lines: Vec<String>,
}

pub fn run(context: Context) -> anyhow::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(Mutex::new(Inbox::default()))
        .invoke_handler(tauri::generate_handler![listen, send])
        .setup(|app| {
            let window = open(app.handle())?;
            thread::spawn(move || relay(&window));
            Ok(())
        })
        .run(context)?;
    Ok(())
}

fn open(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Functray")
        .inner_size(940.0, 640.0)
        .min_inner_size(720.0, 480.0)
        .center()
        .theme(crate::theme::preferred())
        .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
        .build()
}

fn relay(window: &WebviewWindow) {
    for line in io::stdin().lines().map_while(Result::ok) {
        if line == RAISE {
            let _ = window.unminimize().and_then(|()| window.set_focus());
        } else {
            deliver(&window.state(), |inbox| inbox.lines.push(line));
        }
    }
    window.app_handle().exit(0);
}

fn deliver(inbox: &State<Mutex<Inbox>>, change: impl FnOnce(&mut Inbox)) {
    let Ok(mut inbox) = inbox.lock() else { return };
    change(&mut inbox);
    if let Inbox { page: Some(page), lines } = &mut *inbox {
        for line in lines.drain(..) {
            let _ = page.send(InvokeResponseBody::Json(line));
        }
    }
}

#[tauri::command(async)]
fn listen(inbox: State<Mutex<Inbox>>, channel: Channel) {
    deliver(&inbox, |inbox| inbox.page = Some(channel));
}

#[tauri::command]
fn send(line: String) -> tauri::Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}
