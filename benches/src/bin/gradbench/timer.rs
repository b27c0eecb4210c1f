//! Repeats a function as often as a message asks, and keeps the time of each run.

use std::hint::black_box;
use std::time::{Duration, Instant};

use autodiff_core::{Workspace, WorkspaceFull};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::input::Result;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Timer {
    min_runs: usize,
    min_seconds: f64,
    #[serde(skip)]
    runs: Vec<Duration>,
}

impl Timer {
    /// An input that is a bare number asks for one run.
    pub fn for_input(input: &Value) -> Result<Self> {
        Ok(if input.is_object() { Self::deserialize(input)? } else { Self::default() })
    }

    /// Runs `job` at least once, and returns its last result.
    pub fn run<T>(&mut self, mut job: impl FnMut() -> T) -> T {
        let mut total = Duration::ZERO;
        loop {
            let start = Instant::now();
            let output = black_box(black_box(&mut job)());
            let time = start.elapsed();
            self.runs.push(time);
            total += time;
            if self.runs.len() >= self.min_runs && total.as_secs_f64() >= self.min_seconds {
                return output;
            }
        }
    }

    /// Times `vjp_in` on gradients of the given lengths. They and the workspace are kept between runs, and zeroing
    /// them is timed.
    pub fn gradients<const N: usize>(
        &mut self,
        lens: [usize; N],
        mut vjp_in: impl FnMut(&mut Workspace, [&mut [f64]; N]) -> Result<f64, WorkspaceFull>,
    ) -> Result<[Vec<f64>; N]> {
        let (mut workspace, mut gradients) = (Workspace::new(), lens.map(|len| vec![0.0; len]));
        self.run(|| {
            gradients.iter_mut().for_each(|gradient| gradient.fill(0.0));
            vjp_in(&mut workspace, gradients.each_mut().map(Vec::as_mut_slice))
        })?;
        Ok(gradients)
    }

    pub fn gradient(
        &mut self,
        len: usize,
        mut vjp_in: impl FnMut(&mut Workspace, &mut [f64]) -> Result<f64, WorkspaceFull>,
    ) -> Result<Value> {
        let [gradient] = self.gradients([len], |workspace, [gradient]| vjp_in(workspace, gradient))?;
        Ok(json!(gradient))
    }

    pub fn timings(&self) -> Value {
        self.runs.iter().map(|time| json!({ "name": "evaluate", "nanoseconds": time.as_nanos() })).collect()
    }
}
