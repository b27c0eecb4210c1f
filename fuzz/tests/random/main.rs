//! A fixed run of the tester, and the faults that it has found.

mod oracle;
mod regressions;

use autodiff_fuzz::program::Modes;
use autodiff_fuzz::runner::Runner;
use autodiff_fuzz::{campaign, generate};

#[test]
fn fixed_seeds_agree_with_dual_numbers() {
    let runner = Runner::new().expect("the runtime builds");
    let report = campaign::run(&runner, 0..100, Modes::Reverse, 2).expect("the batches build");
    assert!(report.failures.is_empty(), "{report}: {:?}", report.failures);
    assert!(report.compared * 10 >= report.programs * 9, "too few programs were compared: {report}");
}

#[test]
fn every_topic_comes_up_in_the_first_seeds() {
    let topics: std::collections::HashSet<_> =
        (0..100).flat_map(|seed| generate::program(seed, Modes::Reverse).topics).collect();
    assert_eq!(topics.len(), 25, "{topics:?}");
}
