//! Other languages' tools, installed under the build directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The folder of one tool. `install` fills it the first time, so `name` should change with the tool's version.
pub fn installed(name: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let done = folder.join("installed");
    if !done.exists() {
        fs::create_dir_all(&folder).expect("the build directory is writable");
        install(&folder);
        fs::write(done, "").expect("the build directory is writable");
    }
    folder
}

/// Runs a command to its end and gives what it printed. A missing program fails the test.
pub fn run(command: &mut Command) -> Vec<u8> {
    let program = command.get_program().display().to_string();
    let output = command.output().unwrap_or_else(|error| panic!("this test needs `{program}` on the PATH: {error}"));
    assert!(output.status.success(), "`{program}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Runs a script of `tests/support` in `folder`, from JSON on its standard input to JSON on its standard output.
pub fn ask(interpreter: &mut Command, folder: &Path, script: &str, input: &Value) -> Value {
    let file = folder.join("input.json");
    fs::write(&file, input.to_string()).expect("the build directory is writable");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/support").join(script);
    let stdin = fs::File::open(file).expect("the file was just written");
    serde_json::from_slice(&run(interpreter.arg(script).current_dir(folder).stdin(stdin)))
        .expect("the script prints JSON")
}
