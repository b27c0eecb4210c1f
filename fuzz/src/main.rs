//! The command line of a campaign.

use std::error::Error;
use std::process::ExitCode;

use autodiff_fuzz::runner::Runner;
use autodiff_fuzz::{campaign, generate, shrink};

const USAGE: &str =
    "usage: autodiff-fuzz [--seed FIRST] [--programs COUNT] [--jobs COUNT] [--shrink COUNT] [--print SEED]";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut seed, mut programs, mut to_shrink) = (0, 1000, 3);
    let mut jobs = std::thread::available_parallelism()?.get();
    let mut args = std::env::args().skip(1);
    while let Some(flag) = args.next() {
        match (flag.as_str(), args.next().and_then(|value| value.parse::<u64>().ok())) {
            ("--seed", Some(value)) => seed = value,
            ("--programs", Some(value)) => programs = value,
            ("--jobs", Some(value @ 1..)) => jobs = value as usize,
            ("--shrink", Some(value)) => to_shrink = value as usize,
            ("--print", Some(value)) => {
                print!("{}", generate::program(value).source());
                return Ok(ExitCode::SUCCESS);
            }
            _ => return Err(USAGE.into()),
        }
    }
    let runner = Runner::new()?;
    let report = campaign::run(&runner, seed..seed + programs, jobs)?;
    for (seed, outcome) in report.failures.iter().take(to_shrink) {
        let (program, outcome) = shrink::shrink(&runner, generate::program(*seed), outcome.clone())?;
        let source = program.source();
        let lines: Vec<_> = source.lines().filter(|line| !line.trim().is_empty()).collect();
        println!("// seed {seed}: {outcome:?}\n{}\n", lines.join("\n"));
    }
    println!("{report}");
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
