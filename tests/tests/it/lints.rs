//! Functions compiled under strict lints.

use autodiff_tests::strict::{compound, loss};

#[test]
fn strictly_linted_functions_are_right() {
    assert_eq!(loss::grad(&[0.5, 3.0], &[0.0, 0.0]), [1.5, 7.0]);
    let (mut values, mut d_values) = ([2.0, 3.0, 4.0], [0.0, 1.0, 1.0]);
    compound::vjp(&mut values, &mut d_values, 5.0, &mut 0.0);
    assert_eq!((values, d_values), ([2.0, 6.0, 4.0], [3.0, 2.0, 1.0]));
}
