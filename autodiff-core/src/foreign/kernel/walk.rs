//! Visiting the elements of blocks that are strided or broadcast. Axes are counted from the last.

/// An axis that is not there has length 1.
#[inline(always)]
pub fn length(lengths: &[usize], axis: usize) -> usize {
    lengths.len().checked_sub(axis + 1).map_or(1, |index| lengths[index])
}

#[inline(always)]
pub fn count(lengths: &[usize]) -> usize {
    lengths.iter().product()
}

/// The distance between neighbours along an axis.
#[inline(always)]
pub fn stride(lengths: &[usize], axis: usize) -> isize {
    count(&lengths[lengths.len().saturating_sub(axis)..]) as isize
}

/// The length that the shapes broadcast to.
#[inline(always)]
pub fn common_length<const N: usize>(shapes: [&[usize]; N], axis: usize) -> usize {
    shapes.iter().map(|shape| length(shape, axis)).find(|length| *length != 1).unwrap_or(1)
}

/// Visits a block in order, with each element's position in `N` buffers. `axis` gives a length, and each one's stride.
#[inline]
pub fn strided<const N: usize>(
    rank: usize,
    axis: impl Fn(usize) -> (usize, [isize; N]),
    start: [usize; N],
    mut visit: impl FnMut([usize; N]),
) {
    let moved = |from: [usize; N], steps: usize, strides: [isize; N]| {
        core::array::from_fn(|buffer| from[buffer].wrapping_add_signed(steps as isize * strides[buffer]))
    };
    let (columns, step) = if rank == 0 { (1, [0; N]) } else { axis(0) };
    for row in 0..(1..rank).map(|outer| axis(outer).0).product() {
        let (_, first) = (1..rank)
            .map(&axis)
            .fold((row, start), |(row, first), (length, strides)| (row / length, moved(first, row % length, strides)));
        (0..columns).for_each(|column| visit(moved(first, column, step)));
    }
}

/// Visits each element of the common shape, with its position in each of the `shapes`.
#[inline(always)]
pub fn broadcast<const N: usize>(shapes: [&[usize]; N], mut visit: impl FnMut([usize; N])) {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let total = (0..rank).map(|axis| common_length(shapes, axis)).product();
    if shapes.iter().all(|shape| shape.is_empty() || count(shape) == total) {
        for index in 0..total {
            visit(core::array::from_fn(|buffer| if shapes[buffer].is_empty() { 0 } else { index }));
        }
    } else {
        let step = |shape, axis| if length(shape, axis) == 1 { 0 } else { stride(shape, axis) };
        strided(rank, |axis| (common_length(shapes, axis), shapes.map(|shape| step(shape, axis))), [0; N], visit);
    }
}
