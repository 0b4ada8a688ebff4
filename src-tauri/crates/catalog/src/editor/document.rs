//! A file in the editor, and saving it without losing anyone's work.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use functray_base::{
    Error, ErrorCode, Result,
    files::{self, Readers},
    text::UTF_8,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::source_text::decode;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Document {
    pub file: PathBuf,
    pub text: String,
    /// Of the file as it was read. A file that does not exist yet has none.
    pub version: Option<String>,
}

impl Document {
    /// A file that does not exist opens empty.
    pub fn open(file: &Path) -> Result<Self> {
        let text = match files::read_bytes(file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            bytes => Some(decode(file, &bytes.map_err(Error::io("read", file))?).text),
        };
        let version = text.as_deref().map(version_of);
        Ok(Self { file: file.to_owned(), text: text.unwrap_or_default(), version })
    }

    /// Refuses with `ErrorCode::Conflict` if the file is no longer at this document's version.
    pub fn save(self) -> Result<Self> {
        let (file, name) = (&self.file, self.file.display());
        let on_disk = Self::open(file)?;
        if on_disk.version != self.version {
            let message = format!("{name} was changed by another program.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let old_bytes = fs::read(file).unwrap_or_default();
        let marked = old_bytes.starts_with(BYTE_ORDER_MARK.as_bytes());
        let bytes = [if marked { BYTE_ORDER_MARK } else { "" }, &self.text].concat();
        // A Python file's coding line may say that these bytes are to be read another way.
        let saved = decode(file, bytes.as_bytes());
        let reads_back = saved.encoding == UTF_8 || bytes.is_ascii();
        if decode(file, &old_bytes).is_malformed || !reads_back {
            return Err(Error::invalid(format!(
                "{name} is not in UTF-8, so saving would damage its text. Edit it in the program \
                 that wrote it."
            )));
        }
        files::write_atomically(file, bytes.as_bytes(), Readers::Unchanged)
            .map_err(Error::io("save", file))?;
        Ok(Self { version: Some(version_of(&self.text)), ..self })
    }
}

fn version_of(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
        time::Duration,
    };

    use super::*;

    /// The test starts itself again as the process that saves.
    #[test]
    fn a_kill_or_a_full_disk_leaves_the_old_file_or_the_new() {
        let texts = ["a", "b"].map(|letter| letter.repeat(100_000));
        if let Some(file) = std::env::var_os("FILE_TO_SAVE") {
            let mut document = Document::open(file.as_ref()).unwrap();
            eprintln!("saving");
            for text in texts.iter().cycle().take(10_000) {
                document = Document { text: text.clone(), ..document }.save().unwrap();
            }
            return;
        }

        let folder = tempfile::tempdir().unwrap();
        let (file, program) = (folder.path().join("tools.json"), std::env::current_exe().unwrap());
        fs::write(&file, &texts[1]).unwrap();
        let start = |command: &mut Command| {
            command.args(["a_kill_or_a_full_disk", "--nocapture"]).env("FILE_TO_SAVE", &file);
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        for round in 0..40 {
            let mut saver = start(&mut Command::new(&program));
            BufReader::new(saver.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            std::thread::sleep(Duration::from_micros(round * 997));
            saver.kill().unwrap();
            saver.wait().unwrap();
            assert!(texts.contains(&fs::read_to_string(&file).unwrap()));
        }

        #[cfg(unix)]
        {
            let limited = r#"trap '' XFSZ; ulimit -f 50; exec "$0" "$@""#;
            let before = fs::read(&file).unwrap();
            let saver = start(Command::new("sh").args(["-c", limited]).arg(&program));
            let said = saver.wait_with_output().unwrap().stderr;
            assert!(String::from_utf8_lossy(&said).contains("Cannot save"));
            assert_eq!(fs::read(&file).unwrap(), before);
        }
    }
}
