//! Runs a range of seeds and reports on them.

use std::sync::Mutex;
use std::{fmt, io, thread};

use crate::generate;
use crate::oracle::check::LENGTHS;
use crate::program::{Modes, Program};
use crate::runner::{Outcome, Runner};

const BATCH: usize = 25;

#[derive(Default)]
pub struct Report {
    pub programs: usize,
    /// Programs that agreed with the oracle at one point or more.
    pub compared: usize,
    pub points: usize,
    pub refused: usize,
    pub failures: Vec<(u64, Outcome)>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, compared, points, refused, failures } = self;
        write!(f, "{programs} programs, {} failed, {refused} refused; ", failures.len())?;
        write!(f, "{compared} compared, at {points} of {} points", programs * LENGTHS.len())
    }
}

pub fn run(runner: &Runner, seeds: impl Iterator<Item = u64> + Send, modes: Modes, jobs: usize) -> io::Result<Report> {
    let (seeds, report) = (Mutex::new(seeds), Mutex::new(Report::default()));
    let work = |job| loop {
        let batch: Vec<u64> = seeds.lock().expect("no job panics").by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return io::Result::Ok(());
        }
        let programs: Vec<_> = batch.iter().map(|&seed| generate::program(seed, modes)).collect();
        let mut outcomes = runner.run(job, &programs)?;
        mark_invalid(runner, job, &programs, &mut outcomes)?;
        let mut report = report.lock().expect("no job panics");
        report.programs += programs.len();
        for ((seed, program), outcome) in batch.into_iter().zip(&programs).zip(outcomes) {
            match outcome {
                Outcome::Agrees(points) => {
                    report.compared += usize::from(points > 0);
                    report.points += points;
                }
                Outcome::Refused => {
                    eprintln!("seed {seed}: refused");
                    report.refused += 1;
                }
                failure => {
                    eprintln!("seed {seed} ({}): {failure:?}", program.topics.join(", "));
                    report.failures.push((seed, failure));
                }
            }
        }
        eprintln!("{report}");
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs).map(|job| scope.spawn(move || work(job))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("no job panics"))
    })?;
    Ok(report.into_inner().expect("no job panics"))
}

/// A program that fails without the attribute too is the tester's own fault.
fn mark_invalid(runner: &Runner, job: usize, programs: &[Program], outcomes: &mut [Outcome]) -> io::Result<()> {
    let is_failure = |outcome: &Outcome| matches!(outcome, Outcome::Mismatch(_) | Outcome::CompileError(_));
    let failed = programs.iter().zip(outcomes).filter(|(_, outcome)| is_failure(outcome));
    let (plain, failures): (Vec<_>, Vec<_>) =
        failed.map(|(program, outcome)| (Program { modes: Modes::None, ..program.clone() }, outcome)).unzip();
    if plain.is_empty() {
        return Ok(());
    }
    for (outcome, failure) in runner.run(job, &plain)?.into_iter().zip(failures) {
        if let Outcome::Mismatch(why) | Outcome::CompileError(why) = outcome {
            *failure = Outcome::Invalid(why);
        }
    }
    Ok(())
}
