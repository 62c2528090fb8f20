//! The cache of installed parts, and the progress shown while it fills.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Result, process};

/// The file that marks a part as complete.
const DONE: &str = ".installed";
const HEARTBEAT: Duration = Duration::from_secs(30);
const LOG_LINES_SHOWN: usize = 30;

pub struct Cache {
    pub root: PathBuf,
}

/// A part that is being installed.
pub struct Job<'a> {
    pub folder: &'a Path,
    log: &'a File,
}

impl Job<'_> {
    /// Runs a command with its output in the part's log.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let log = || self.log.try_clone().map_err(|error| error.to_string());
        process::run(command.stdout(log()?).stderr(log()?))
    }
}

impl Cache {
    pub fn open() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let root = variable("SANDBOX_CACHE").or_else(|| Some(shared?.join("pulumi-eks-sandbox")));
        let root = root.ok_or("set HOME or SANDBOX_CACHE, so that the sandbox has a place for its programs")?;
        let made = fs::create_dir_all(&root).and_then(|()| fs::canonicalize(&root));
        Ok(Self { root: made.map_err(|error| format!("cannot make {}: {error}", root.display()))? })
    }

    fn folder(&self, name: &str, recipe: impl Hash) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        recipe.hash(&mut hasher);
        self.root.join(format!("{name}-{:08x}", hasher.finish() >> 32))
    }

    pub fn has(&self, name: &str, recipe: impl Hash) -> bool {
        self.folder(name, recipe).join(DONE).exists()
    }

    /// The folder of a part, filled by `install` unless that has succeeded before for the same `recipe`.
    pub fn part(
        &self,
        name: &str,
        what: &str,
        recipe: impl Hash,
        install: impl FnOnce(&Job<'_>) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.folder(name, recipe);
        let (done, log_path) = (folder.join(DONE), folder.with_extension("log"));
        let failed = |error| format!("cannot install into {}: {error}", folder.display());
        if done.exists() {
            return Ok(folder);
        }
        with_progress(what, || {
            let log = File::options().create(true).append(true).open(&log_path).map_err(failed)?;
            log.lock().map_err(failed)?;
            if done.exists() {
                return Ok(());
            }
            log.set_len(0).map_err(failed)?;
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(failed)?;
            }
            install(&Job { folder: &folder, log: &log })
                .map_err(|error| format!("{what}: {error}{}", tail(&log_path)))?;
            fs::write(&done, "").map_err(failed)
        })?;
        Ok(folder)
    }
}

fn tail(log: &Path) -> String {
    let text = fs::read_to_string(log).unwrap_or_default();
    let skipped = text.lines().count().saturating_sub(LOG_LINES_SHOWN);
    text.lines().skip(skipped).flat_map(|line| ["\n  ", line]).collect()
}

/// Says when the work starts, that it goes on, and how it ended.
fn with_progress(what: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let started = Instant::now();
    let say = |verb: &str| eprintln!("{verb:>12} {what} ({} s)", started.elapsed().as_secs());
    eprintln!("{:>12} {what}", "Installing");
    let (working, ended) = mpsc::channel::<()>();
    let result = thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                say("Still on");
            }
        });
        let _working = working;
        work()
    });
    say(if result.is_ok() { "Installed" } else { "Failed" });
    result
}
