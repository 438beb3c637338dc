//! The `spyhop` command. Each subcommand turns its arguments into a job's request, and prints the report.

mod commands;
mod console;
mod host;
mod inputs;

use clap::Parser;
use console::Console;
use spyhop_engine::Fault;
use std::process::ExitCode;

/// The system's allocator hands large tensors back to the kernel, and a training step then spends
/// a sixth of its time on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Run a model, then check it instead of trusting it.
#[derive(Parser)]
#[command(name = "spyhop", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    console: Console,
}

fn main() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| {
        use clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        if !error.use_stderr() || error.kind() == DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        // Bad input gets one line, so keep clap's first paragraph and not its usage text.
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        eprintln!("spyhop: {}", cause.split_whitespace().collect::<Vec<_>>().join(" "));
        std::process::exit(2)
    });
    arguments.command.run(&arguments.console).unwrap_or_else(|error| {
        eprintln!("spyhop: {error}");
        ExitCode::from(if error.fault == Fault::Input { 2 } else { 3 })
    })
}
