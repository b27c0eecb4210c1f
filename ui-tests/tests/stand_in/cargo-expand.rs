//! As much of `cargo expand --bin NAME` as macrotest needs. macrotest formats the output itself.

use std::env;
use std::process::{Command, exit};

fn main() {
    let name = env::args().skip_while(|arg| arg != "--bin").nth(1).expect("usage: cargo expand --bin NAME");
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["rustc", "--quiet", "--profile", "check", "--bin", &name, "--", "-Zunpretty=expanded"])
        .env("RUSTC_BOOTSTRAP", "1")
        .status()
        .expect("cargo runs");
    exit(status.code().unwrap_or(1));
}
