//! Careful scalar gradients. Each returns the value and adds to `gradient`, in one pass where one is enough.

pub fn stencil(u: &[f64], gradient: &mut [f64]) -> f64 {
    let (mut energy, mut behind, mut here) = (0.0, 0.0, 0.0);
    for (near, slope) in u.windows(3).zip(&mut *gradient) {
        let (curvature, well) = (near[0] - 2.0 * near[1] + near[2], near[1] * near[1] - 1.0);
        energy += 0.5 * curvature * curvature + 0.25 * well * well;
        *slope += behind + curvature;
        (behind, here) = (here - 2.0 * curvature + well * near[1], curvature);
    }
    gradient[u.len() - 2] += behind;
    gradient[u.len() - 1] += here;
    energy
}

pub fn matrix_vector(x: &[f64], gradient: &mut [f64], matrix: &[f64]) -> f64 {
    let mut sum = 0.0;
    for row in matrix.chunks_exact(x.len()) {
        let dot: f64 = row.iter().zip(x).map(|(entry, v)| entry * v).sum();
        sum += dot * dot;
        gradient.iter_mut().zip(row).for_each(|(slope, entry)| *slope += 2.0 * dot * entry);
    }
    sum
}

pub fn pairs(x: &[f64], gradient: &mut [f64]) -> f64 {
    let mut energy = 0.0;
    for (i, position) in x.iter().enumerate() {
        let mut own = 0.0;
        for (other, slope) in x[..i].iter().zip(&mut *gradient) {
            let gap = position - other;
            let potential = 1.0 / (1.0 + gap * gap);
            let force = 2.0 * gap * potential * potential;
            energy += potential;
            own -= force;
            *slope += force;
        }
        gradient[i] += own;
    }
    energy
}

pub fn gather(log_rates: &[f64], gradient: &mut [f64], groups: &[usize], counts: &[f64]) -> f64 {
    let mut loss = 0.0;
    for (&group, count) in groups.iter().zip(counts) {
        let rate = log_rates[group].exp();
        loss += rate - count * log_rates[group];
        gradient[group] += rate - count;
    }
    loss
}

pub fn horner(x: &[f64], gradient: &mut [f64], coefficients: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (v, total_slope) in x.iter().zip(gradient) {
        let (value, slope) =
            coefficients.iter().fold((0.0, 0.0), |(value, slope), c| (value * v + c, slope * v + value));
        sum += value;
        *total_slope += slope;
    }
    sum
}

pub fn helper(x: &[f64], gradient: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    for (v, slope) in x.iter().zip(gradient) {
        let odds = v.exp();
        sum += odds.ln_1p();
        *slope += odds / (1.0 + odds);
    }
    sum
}

pub fn huber(x: &[f64], gradient: &mut [f64], targets: &[f64]) -> f64 {
    let mut loss = 0.0;
    for ((v, target), slope) in x.iter().zip(targets).zip(gradient) {
        let error = v - target;
        let clamped = error.clamp(-1.0, 1.0);
        loss += clamped * (error - 0.5 * clamped);
        *slope += clamped;
    }
    loss
}

pub fn cosine(x: &[f64], gradient: &mut [f64], y: &[f64]) -> f64 {
    let (mut dot, mut x_square, mut y_square) = (0.0, 0.0, 0.0);
    for (a, b) in x.iter().zip(y) {
        dot += a * b;
        x_square += a * a;
        y_square += b * b;
    }
    let along_y = (x_square * y_square).sqrt().recip();
    let along_x = dot * along_y / x_square;
    gradient.iter_mut().zip(x.iter().zip(y)).for_each(|(slope, (a, b))| *slope += along_y * b - along_x * a);
    dot * along_y
}

pub fn arc_length(heights: &[f64], gradient: &mut [f64]) -> f64 {
    let (mut length, mut carried) = (0.0, 0.0);
    for (pair, slope) in heights.windows(2).zip(&mut *gradient) {
        let rise = pair[1] - pair[0];
        let segment = (1.0 + rise * rise).sqrt();
        let sine = rise / segment;
        length += segment;
        *slope += carried - sine;
        carried = sine;
    }
    gradient[heights.len() - 1] += carried;
    length
}

/// `prefixes` is scratch space. Dividing the product by each factor would be wrong where one is zero.
pub fn product(rates: &[f64], gradient: &mut [f64], prefixes: &mut [f64]) -> f64 {
    let mut product = 1.0;
    for (rate, prefix) in rates.iter().zip(&mut *prefixes) {
        *prefix = product;
        product *= 1.0 + 0.01 * rate;
    }
    let mut suffix = 0.01;
    for ((rate, prefix), slope) in rates.iter().zip(&*prefixes).zip(gradient).rev() {
        *slope += prefix * suffix;
        suffix *= 1.0 + 0.01 * rate;
    }
    product
}
