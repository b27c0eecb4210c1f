//! A [GradBench](https://github.com/gradbench/gradbench) tool: it answers one JSON message per line of standard input.

mod input;
mod problems;
mod protocol;
#[cfg(test)]
mod tests;
mod timer;

use std::io::{self, BufRead, Write};

fn main() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    for line in io::stdin().lock().split(b'\n') {
        writeln!(stdout, "{}", protocol::answer(&line?))?;
        stdout.flush()?;
    }
    Ok(())
}
