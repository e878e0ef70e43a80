//! Testing a plugin through the real host, on a recording that the test builds.
//!
//! ```no_run
//! use perfhost::testing::{this_plugin, TestRecording, TestSample};
//!
//! let mut recording = TestRecording::new();
//! recording.sample(TestSample::new("cpu-clock").stack("main;parse"));
//! recording.run(this_plugin(), &["--top", "1"]).expect("1 parse\n");
//! ```
//!
//! The host is the program that the variable `PERFHOST` names, or else `perfhost`. Whatever goes wrong is a panic.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

mod recording;
mod records;

pub use recording::TestRecording;
pub use records::{TestBranch, TestLoss, TestMapping, TestSample, TestSwitch, TestValue};

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct TestOutcome {
    /// perfhost's exit code.
    pub status: i32,
    /// Its standard output.
    pub output: String,
    /// Its standard error.
    pub errors: String,
}

impl TestOutcome {
    /// Panics unless the run succeeded with exactly this output.
    #[track_caller]
    pub fn expect(&self, output: &str) {
        assert!(self.status == 0, "perfhost ended with the exit code {}:\n{}", self.status, self.errors);
        assert!(self.output == output, "the output differs.\n--- expected\n{output}\n--- printed\n{}", self.output);
    }
}

/// A new folder, which is removed when it is dropped.
struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    fn new() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        loop {
            let name = format!("perfhost-test-{}-{}", process::id(), MADE.fetch_add(1, Ordering::Relaxed));
            let path = env::temp_dir().join(name);
            match std::fs::create_dir(&path) {
                Ok(()) => return Self(path),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => panic!("cannot make {}: {error}", path.display()),
            }
        }
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

fn host() -> OsString {
    env::var_os("PERFHOST").filter(|host| !host.is_empty()).unwrap_or_else(|| "perfhost".into())
}

#[track_caller]
fn outcome(done: io::Result<process::Output>) -> TestOutcome {
    match done {
        Ok(done) => TestOutcome {
            status: done.status.code().unwrap_or_else(|| 128 + done.status.signal().unwrap_or(0)),
            output: String::from_utf8_lossy(&done.stdout).into(),
            errors: String::from_utf8_lossy(&done.stderr).into(),
        },
        Err(error) => panic!("cannot run {:?}: {error}. Put perfhost on PATH, or name it in PERFHOST.", host()),
    }
}

impl TestRecording {
    /// Has perfhost write `perf.data` and the files that it names into a folder, for commands of your own:
    /// `-i FOLDER/perf.data --symfs FOLDER`.
    #[track_caller]
    pub fn write(&self, folder: impl AsRef<Path>) {
        const USAGE_ERROR: i32 = 2;
        let mut command = Command::new(host());
        command.arg("--write-test-recording").arg(folder.as_ref()).stdin(Stdio::piped()).stderr(Stdio::piped());
        let done = outcome(command.spawn().and_then(|mut child| {
            // A host that stops reading says why.
            let _ = child.stdin.take().map(|mut input| input.write_all(self.words.0.as_bytes()));
            child.wait_with_output()
        }));
        let cure = if done.status == USAGE_ERROR { " That takes perfhost 1.2 or later." } else { "" };
        assert!(done.status == 0, "{:?} did not write the test's recording.{cure}\n{}", host(), done.errors);
    }

    /// Runs a plugin on the recording. `plugin` is what `--plugin` takes, such as [`this_plugin`].
    #[track_caller]
    pub fn run(&self, plugin: impl AsRef<OsStr>, options: &[&str]) -> TestOutcome {
        let folder = TemporaryFolder::new();
        self.write(&folder.0);
        let mut command = Command::new(host());
        command.args(["-f", "-i"]).arg(folder.0.join("perf.data")).arg("--symfs").arg(&folder.0);
        outcome(command.arg("--plugin").arg(plugin).args(options).output())
    }
}

/// Builds the `cdylib` of the package that `cargo test` is testing, which cargo does not do by itself, and gives its path.
#[track_caller]
pub fn this_plugin() -> PathBuf {
    let cargo = env::var_os("CARGO").expect("this_plugin works only under cargo test");
    let mut command = Command::new(cargo);
    command.args(["build", "--lib", "--quiet", "--offline", "--message-format=json-render-diagnostics"]);
    let done = command.stderr(Stdio::inherit()).output().expect("cannot run cargo");
    assert!(done.status.success(), "cargo could not build the plugin");
    // The package itself is built last.
    let messages = String::from_utf8_lossy(&done.stdout);
    let library = json_strings(&messages).filter(|string| string.ends_with(".so")).last();
    library.expect("the package has no plugin: give its [lib] crate-type = [\"cdylib\"]").into()
}

/// Every string of a JSON text. Of the escapes, it knows those of a quote and a backslash.
fn json_strings(text: &str) -> impl Iterator<Item = String> + '_ {
    let mut characters = text.chars();
    std::iter::from_fn(move || {
        characters.find(|&character| character == '"')?;
        let mut string = String::new();
        loop {
            match characters.next()? {
                '"' => return Some(string),
                '\\' => string.extend(characters.next()),
                character => string.push(character),
            }
        }
    })
}
