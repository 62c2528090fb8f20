//! The plugin as a process: its arguments, its port, and its end.

use super::{MAX_MESSAGE, proto::resource_provider_server::ResourceProviderServer, server::Server};
use crate::Package;
use std::{
    error::Error,
    io::{self, Write},
    process::{self, ExitCode},
    thread,
};
use tonic::transport::server::TcpIncoming;

/// Runs the plugin until the engine ends it or dies. `--version` and `--schema` print those instead.
pub fn serve(package: Package) -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let result = match arguments.first().map(String::as_str) {
        Some("--version") => writeln!(io::stdout(), "{}", package.version).map_err(Into::into),
        Some("--schema") => writeln!(io::stdout(), "{:#}", package.schema()).map_err(Into::into),
        Some("--help" | "-h") => {
            let usage = "This is a Pulumi plugin, which the engine starts. Options: --version, --schema.";
            writeln!(io::stdout(), "{usage}").map_err(Into::into)
        }
        _ => listen(package, engine_address(&arguments)),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The positional argument. The engine's logging and tracing flags are passed over.
fn engine_address(arguments: &[String]) -> Option<String> {
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--tracing" | "-v" => drop(arguments.next()),
            flag if flag.starts_with('-') => {}
            address => return Some(address.to_owned()),
        }
    }
    None
}

pub(super) fn service(package: Package, engine: Option<String>) -> ResourceProviderServer<Server> {
    ResourceProviderServer::new(Server::new(package, engine)).max_decoding_message_size(MAX_MESSAGE)
}

fn listen(package: Package, engine: Option<String>) -> Result<(), Box<dyn Error>> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    writeln!(io::stdout(), "{}", listener.local_addr()?.port())?;
    io::stdout().flush()?;
    if engine.is_some() {
        exit_with_engine();
    }
    let service = service(package, engine);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let incoming = TcpIncoming::from(tokio::net::TcpListener::from_std(listener)?).with_nodelay(Some(true));
        Ok(tonic::transport::Server::builder().serve_with_incoming(service, incoming).await?)
    })
}

/// Ends the process when the engine is gone: its end of standard input closes, or the process gets another parent.
fn exit_with_engine() {
    if stdin_is_pipe() {
        thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(0)
        });
    }
    #[cfg(unix)]
    {
        let parent = std::os::unix::process::parent_id();
        thread::spawn(move || {
            while std::os::unix::process::parent_id() == parent {
                thread::sleep(std::time::Duration::from_secs(1));
            }
            process::exit(0)
        });
    }
}

#[cfg(unix)]
fn stdin_is_pipe() -> bool {
    use std::os::{fd::AsFd, unix::fs::FileTypeExt};
    let metadata = io::stdin().as_fd().try_clone_to_owned().and_then(|fd| std::fs::File::from(fd).metadata());
    metadata.is_ok_and(|metadata| metadata.file_type().is_fifo())
}

/// The engine always gives a plugin a pipe.
#[cfg(not(unix))]
fn stdin_is_pipe() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin())
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_engine_among_the_flags() {
        let check = |line: &str, expected: Option<&str>| {
            let arguments: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
            assert_eq!(super::engine_address(&arguments).as_deref(), expected, "{line}");
        };
        check("127.0.0.1:5", Some("127.0.0.1:5"));
        check("--logtostderr -v=9 --tracing file:trace 127.0.0.1:5", Some("127.0.0.1:5"));
        check("--logtostderr", None);
    }
}
