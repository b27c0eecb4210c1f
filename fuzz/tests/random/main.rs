//! A fixed run of the tester, and the faults that it has found.

mod regressions;

use autodiff_fuzz::campaign;
use autodiff_fuzz::program::Modes;
use autodiff_fuzz::runner::Runner;

#[test]
fn fixed_seeds_agree_with_dual_numbers() {
    let runner = Runner::new().expect("the runtime builds");
    let report = campaign::run(&runner, 0..100, Modes::Reverse, 2).expect("the batches build");
    assert!(report.failures.is_empty(), "{report}: {:?}", report.failures);
    assert!(report.compared * 10 >= report.programs * 9, "too few programs were compared: {report}");
}
