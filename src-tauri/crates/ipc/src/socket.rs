//! A socket, or on Windows a named pipe, that only this user can open.

use std::io;

use functray_base::{Home, files::folder_of};
use interprocess::local_socket::{
    GenericFilePath, ListenerOptions, ToFsName,
    tokio::{Listener, Stream, prelude::*},
};

pub(super) struct Socket {
    pub listener: Listener,
    pub address: String,
}

#[cfg(unix)]
pub(super) fn listen(home: &Home) -> io::Result<Socket> {
    use std::{fs, os::unix::fs::PermissionsExt};

    /// macOS takes 104 bytes, and Linux 108.
    const LONGEST_PATH: usize = 100;

    let mut path = home.folder("socket").map_err(io::Error::other)?.join("owner");
    if path.as_os_str().len() > LONGEST_PATH || path.to_str().is_none() {
        let mut folder = tempfile::Builder::new();
        folder.prefix("functray-").permissions(fs::Permissions::from_mode(0o700));
        path = folder.tempdir_in("/tmp")?.keep().join("owner");
    }
    let name = path.as_path().to_fs_name::<GenericFilePath>()?;
    // The owner removes it while it still holds the home's lock, and so never the next owner's.
    let options = ListenerOptions::new().name(name).try_overwrite(true).reclaim_name(false);
    Ok(Socket { listener: options.create_tokio()?, address: path.to_string_lossy().into() })
}

/// Removes a socket with the folder that was made for it. A named pipe leaves nothing.
pub(super) fn remove(address: &str) {
    if cfg!(unix) && std::fs::remove_file(address).is_ok() {
        let _ = std::fs::remove_dir(folder_of(address.as_ref()));
    }
}

#[cfg(windows)]
pub(super) fn listen(_home: &Home) -> io::Result<Socket> {
    use interprocess::os::windows::{
        local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor,
    };

    let address = format!(r"\\.\pipe\functray-{}", functray_base::random_hex(16));
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    let name = address.as_str().to_fs_name::<GenericFilePath>()?;
    let listener =
        ListenerOptions::new().name(name).security_descriptor(owner_only).create_tokio()?;
    Ok(Socket { listener, address })
}

pub(super) async fn connect(address: &str) -> io::Result<Stream> {
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}
