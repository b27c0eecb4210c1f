//! The command line of a campaign.

use std::error::Error;
use std::process::ExitCode;

use autodiff_fuzz::program::Modes;
use autodiff_fuzz::runner::Runner;
use autodiff_fuzz::{campaign, generate, shrink};

const USAGE: &str = "usage: autodiff-fuzz [--seed FIRST] [--programs COUNT] [--modes none|reverse|forward|hessian] \
                     [--jobs COUNT] [--shrink COUNT] [--only TOPIC,..] [--without TOPIC,..] [--print SEED]";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut seed, mut programs, mut modes, mut to_shrink, mut to_print) = (0, 1000, Modes::Reverse, 3, None);
    let mut jobs = std::thread::available_parallelism()?.get();
    let (mut only, mut left_out) = (String::new(), String::new());
    let mut args = std::env::args().skip(1);
    while let Some(flag) = args.next() {
        let value = args.next().unwrap_or_default();
        match (flag.as_str(), value.as_str(), value.parse::<u64>()) {
            ("--seed", _, Ok(value)) => seed = value,
            ("--programs", _, Ok(value)) => programs = value,
            ("--modes", "none", _) => modes = Modes::None,
            ("--modes", "reverse", _) => modes = Modes::Reverse,
            ("--modes", "forward", _) => modes = Modes::Forward,
            ("--modes", "hessian", _) => modes = Modes::Hessian,
            ("--jobs", _, Ok(value @ 1..)) => jobs = value as usize,
            ("--shrink", _, Ok(value)) => to_shrink = value as usize,
            ("--only", topics, _) => only = topics.into(),
            ("--without", topics, _) => left_out = topics.into(),
            ("--print", _, Ok(value)) => to_print = Some(value),
            _ => return Err(USAGE.into()),
        }
    }
    if let Some(seed) = to_print {
        print!("{}", generate::program(seed, modes).source());
        return Ok(ExitCode::SUCCESS);
    }
    let runner = Runner::new()?;
    let is_wanted = |&seed: &u64| {
        let topics = generate::program(seed, modes).topics;
        let has_any = |names: &str| names.split(',').any(|name| topics.contains(&name));
        (only.is_empty() || has_any(&only)) && !has_any(&left_out)
    };
    let report = campaign::run(&runner, (seed..seed + programs).filter(is_wanted), modes, jobs)?;
    for (seed, outcome) in report.failures.iter().take(to_shrink) {
        let (program, outcome) = shrink::shrink(&runner, generate::program(*seed, modes), outcome.clone())?;
        let source = program.source();
        let lines: Vec<_> = source.lines().filter(|line| !line.trim().is_empty()).collect();
        println!("// seed {seed}, through {:?}: {outcome:?}\n{}\n", program.entry, lines.join("\n"));
    }
    println!("{report}");
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
