//! One process's perf map and jitdump.
//!
//! Neither stays open, since a program may close descriptors that are not its own and reuse their
//! numbers. Both lie where other users can write, so each is checked whenever it is opened.

use std::ffi::{CString, OsString};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::description::Description;
use super::jitdump;
use super::mapping::Marker;

/// perf looks for maps nowhere else.
const MAP_FOLDER: &str = "/tmp";

pub(super) struct Files {
    map: PathBuf,
    jitdump: PathBuf,
    _marker: Marker,
    count: u64,
}

/// The folder that `JITDUMPDIR` names, as it does for other runtimes, or else that of the map.
pub(super) fn jitdump_folder() -> PathBuf {
    // The program may change directory. An empty path is refused here.
    let chosen = std::env::var_os("JITDUMPDIR").and_then(|path| std::path::absolute(path).ok());
    chosen.unwrap_or_else(|| MAP_FOLDER.into())
}

impl Files {
    /// Makes the map if it is missing, and the jitdump in a new folder within `parent`. That keeps it,
    /// and what `perf inject` writes beside it, apart from CPython's own files of the same names.
    pub(super) fn create(parent: &Path) -> Result<Self, String> {
        let process = std::process::id();
        let explain = |what: &str, path: &Path, error: io::Error| {
            format!("can't write {what} '{}': {error}", path.display())
        };
        let folder = new_folder(&parent.join(format!("pelamis-{process}-")))
            .map_err(|error| explain("a jitdump in", parent, error))?;
        let map = Path::new(MAP_FOLDER).join(format!("perf-{process}.map"));
        let jitdump = folder.join(format!("jit-{process}.dump"));
        let start = || {
            let marker =
                start_jitdump(&jitdump).map_err(|error| explain("a jitdump in", parent, error))?;
            open(&map, true).map_err(|error| explain("the perf map", &map, error))?;
            Ok(marker)
        };
        let _marker = start().inspect_err(|_: &String| _ = fs::remove_dir_all(&folder))?;
        Ok(Self { map, jitdump, _marker, count: 0 })
    }

    /// A file that cannot take the description goes without it.
    pub(super) fn add(&mut self, description: &Description) {
        let Description { address, bytes, name, .. } = description;
        _ = append(&self.map, format!("{address:x} {:x} {name}\n", bytes.len()).as_bytes());
        _ = append(&self.jitdump, &jitdump::records(description, self.count));
        self.count += 1;
    }
}

fn start_jitdump(path: &Path) -> io::Result<Marker> {
    let mut file = open(path, true)?;
    file.write_all(&jitdump::header())?;
    Marker::new(&file)
}

/// Writes all of `bytes` or none, so that a full disk leaves no torn record.
fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = open(path, false)?;
    let length = file.metadata()?.len();
    file.write_all(bytes).inspect_err(|_| _ = file.set_len(length))
}

/// Opens a plain file of this user's to append to, and nothing that was planted in its place.
fn open(path: &Path, create: bool) -> io::Result<File> {
    let file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(create)
        .mode(0o600)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(path);
    let file = file.map_err(|error| match error.raw_os_error() {
        Some(libc::ELOOP) => io::Error::other("it is a symbolic link"),
        _ => error,
    })?;
    // SAFETY: the call has no preconditions.
    let (user, found) = (unsafe { libc::geteuid() }, file.metadata()?);
    if !found.is_file() || found.uid() != user || found.nlink() != 1 {
        return Err(io::Error::other("it is not a plain file of this user's with just that name"));
    }
    Ok(file)
}

/// Makes a folder that only this user can enter, with a path that starts with `prefix`.
fn new_folder(prefix: &Path) -> io::Result<PathBuf> {
    let template = [prefix.as_os_str().as_encoded_bytes(), b"XXXXXX"].concat();
    let mut path = CString::new(template)?.into_bytes_with_nul();
    // SAFETY: the path ends in a zero, and the call only replaces the six letters before that.
    if unsafe { libc::mkdtemp(path.as_mut_ptr().cast()) }.is_null() {
        return Err(io::Error::last_os_error());
    }
    path.pop();
    Ok(OsString::from_vec(path).into())
}
