//! Runs a range of seeds and reports on them.

use std::ops::Range;
use std::sync::Mutex;
use std::{fmt, io, thread};

use crate::generate;
use crate::oracle::check::LENGTHS;
use crate::program::Modes;
use crate::runner::{Outcome, Runner};

const BATCH: usize = 25;

#[derive(Default)]
pub struct Report {
    pub programs: usize,
    pub with_structs: usize,
    /// Programs that agreed with the oracle at one point or more.
    pub compared: usize,
    pub points: usize,
    pub refused: usize,
    pub failures: Vec<(u64, Outcome)>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, with_structs, compared, points, refused, failures } = self;
        write!(f, "{programs} programs ({with_structs} with structs), {} failed, {refused} refused; ", failures.len())?;
        write!(f, "{compared} compared, at {points} of {} points", programs * LENGTHS.len())
    }
}

pub fn run(runner: &Runner, seeds: Range<u64>, modes: Modes, jobs: usize) -> io::Result<Report> {
    let (seeds, report) = (Mutex::new(seeds), Mutex::new(Report::default()));
    let work = |job| loop {
        let batch: Vec<u64> = seeds.lock().expect("no job panics").by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return io::Result::Ok(());
        }
        let programs: Vec<_> = batch.iter().map(|&seed| generate::program(seed, modes)).collect();
        let outcomes = runner.run(job, &programs)?;
        let mut report = report.lock().expect("no job panics");
        report.programs += programs.len();
        report.with_structs += programs.iter().filter(|program| program.has_structs()).count();
        for (seed, outcome) in batch.into_iter().zip(outcomes) {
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
                    eprintln!("seed {seed}: {failure:?}");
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
