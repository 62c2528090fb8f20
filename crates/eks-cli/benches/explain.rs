//! Times the whole `pulumi-eks explain` command on large made-up stacks: `cargo bench -p eks-cli`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/stacks.rs"]
mod stacks;

use std::process::{Command, Stdio};
use std::time::Instant;

use stacks::{Stack, UNKNOWN, user_data};

/// Adds clusters with `groups` self-managed and as many managed groups each, until there are `size` resources.
fn stack(size: usize, groups: usize) -> Stack {
    let mut stack = Stack::default();
    while stack.0.len() < size {
        let cluster = format!("c{}", stack.0.len());
        stack = stack.cluster(&cluster);
        for index in 0..groups.min(size.saturating_sub(stack.0.len()).div_ceil(8)) {
            stack = stack
                .self_managed(&cluster, &format!("{cluster}-s{index}"))
                .managed(&cluster, &format!("{cluster}-m{index}"));
        }
    }
    stack
}

/// The same stack with a new label on every self-managed group.
fn relabelled(mut stack: Stack) -> Stack {
    for resource in &mut stack.0 {
        if let Some(text) = resource["inputs"].get_mut("userData") {
            *text = user_data("tier=batch");
        }
        if let Some(version) = resource["inputs"].pointer_mut("/launchTemplate/version") {
            *version = UNKNOWN.into();
        }
    }
    stack
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = tempfile::NamedTempFile::new()?;
    println!("{:<14} {:<8} {:>9} {:>6} {:>9}", "shape", "input", "resources", "MB", "median ms");
    for (shape, groups) in [("many clusters", 3), ("one cluster", usize::MAX)] {
        for size in [2_500, 10_000, 40_000] {
            let stack = stack(size, groups);
            for (input, document) in
                [("export", stack.export()), ("preview", stack.preview(&relabelled(stack.clone())))]
            {
                let bytes = serde_json::to_vec_pretty(&document)?;
                std::fs::write(file.path(), &bytes)?;
                let mut times = Vec::new();
                for _ in 0..5 {
                    let mut command = Command::new(env!("CARGO_BIN_EXE_pulumi-eks"));
                    let start = Instant::now();
                    assert!(command.arg("explain").arg(file.path()).stdout(Stdio::null()).status()?.success());
                    times.push(start.elapsed().as_millis());
                }
                times.sort_unstable();
                println!("{shape:<14} {input:<8} {:>9} {:>6} {:>9}", stack.0.len(), bytes.len() / 1_000_000, times[2]);
            }
        }
    }
    Ok(())
}
