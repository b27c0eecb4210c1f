//! The protocol, and each derivative against differences of its objective.

use serde_json::{Value, json};

use crate::protocol;

fn ask(message: &Value) -> Value {
    protocol::answer(message.to_string().as_bytes())
}

fn evaluate(module: &str, function: &str, input: &Value) -> Value {
    ask(&json!({ "id": 7, "kind": "evaluate", "module": module, "function": function, "input": input }))
}

/// The numbers in `value`, with an object's keys in alphabetical order.
fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        number => vec![number],
    }
}

fn output(module: &str, function: &str, input: &Value) -> Vec<f64> {
    let mut answer = evaluate(module, function, input);
    assert_eq!(answer["success"], true, "{answer}");
    numbers(&mut answer["output"]).iter().map(|number| number.as_f64().expect("a number")).collect()
}

/// Central differences of one number of the output, for each number under `keys`.
fn differences(module: &str, function: &str, input: &Value, keys: &[&str], component: usize) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let moved = |key: &str, index: usize, step: f64| {
        let mut input = input.clone();
        let number = numbers(&mut input[key]).swap_remove(index);
        *number = json!(number.as_f64().expect("a number") + step);
        output(module, function, &input)[component]
    };
    let entries =
        keys.iter().flat_map(|key| (0..numbers(&mut input[key].clone()).len()).map(move |index| (key, index)));
    entries.map(|(key, index)| (moved(key, index, STEP) - moved(key, index, -STEP)) / (2.0 * STEP)).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * (1.0 + b.abs());
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(close), "{found:?} is not {expected:?}");
}

fn table(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    (0..rows).map(|row| autodiff_bench::samples(columns, 3 * row + rows)).collect()
}

#[test]
fn answers_repeat_the_id_and_time_each_run() {
    assert_eq!(ask(&json!({ "id": 1, "kind": "define", "module": "lse" })), json!({ "id": 1, "success": true }));
    assert_eq!(ask(&json!({ "id": 2, "kind": "analysis", "of": 1, "valid": true })), json!({ "id": 2 }));
    assert_eq!(output("hello", "double", &json!(3)), [6.0]);
    let answer = evaluate("lse", "gradient", &json!({ "x": [2.0, 2.0], "min_runs": 3, "min_seconds": 0 }));
    assert_eq!(answer["output"], json!([0.5, 0.5]));
    assert_eq!(answer["timings"].as_array().map(Vec::len), Some(3));
}

#[test]
fn malformed_messages_get_errors() {
    let failures = [
        (protocol::answer(b"{\"id\": 1,"), "EOF"),
        (protocol::answer(b"\xff"), "expected value"),
        (ask(&json!([1])), "no integer `id`"),
        (ask(&json!({ "id": 1, "kind": "evaluate" })), "missing field `module`"),
        (ask(&json!({ "id": 1, "kind": "define", "module": "other" })), "no module `other`"),
        (evaluate("lse", "other", &json!({ "x": [1.0] })), "no function `other`"),
        (evaluate("lse", "primal", &json!({ "x": "text" })), "invalid type"),
        (evaluate("det", "primal", &json!({ "A": [1.0], "ell": 2 })), "`A` must have"),
        (evaluate("lstm", "objective", &json!({ "state": [[1.0], []] })), "differ in length"),
    ];
    for (answer, reason) in failures {
        assert_eq!(answer["success"], false);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(reason)), "{answer}");
    }
}

#[test]
fn gradients_match_differences() {
    let x = autodiff_bench::samples(9, 1);
    for (module, input, key, component) in [
        ("lse", json!({ "x": x }), "x", 0),
        ("llsq", json!({ "x": x, "n": 11 }), "x", 0),
        ("ode", json!({ "x": [2.0, 3.0, 1.5, 4.0, 2.5], "s": 3 }), "x", 4),
        ("ode", json!({ "x": (1..=19).map(|i| 0.6 * f64::from(i)).collect::<Vec<_>>(), "s": 6 }), "x", 18),
    ] {
        assert_close(&output(module, "gradient", &input), &differences(module, "primal", &input, &[key], component));
    }
    let mixture = json!({
        "d": 3, "k": 2, "n": 70, "m": 1, "gamma": 1.5,
        "x": table(70, 3), "alpha": [0.3, -0.2], "mu": table(2, 3), "q": table(2, 3), "l": table(2, 3),
    });
    let network = json!({
        "main_params": table(4, 20), "extra_params": table(3, 5), "state": table(4, 5), "sequence": table(6, 5),
    });
    for (module, input, keys) in
        [("gmm", mixture, &["alpha", "l", "mu", "q"][..]), ("lstm", network, &["main_params", "extra_params"])]
    {
        assert_close(&output(module, "jacobian", &input), &differences(module, "objective", &input, keys, 0));
    }
}

/// A triangular matrix's determinant is the product of its diagonal.
#[test]
fn determinants_of_every_size_are_right() {
    for size in 1..=9 {
        let entries = autodiff_bench::samples(size * size, 2).into_iter().enumerate();
        let entries = entries.map(|(at, entry)| if at / size > at % size { 0.0 } else { entry + 2.0 });
        let matrix: Vec<_> = entries.collect();
        let (input, diagonal) = (json!({ "A": matrix, "ell": size }), matrix.iter().step_by(size + 1));
        let product: f64 = diagonal.clone().product();
        assert_close(&output("det", "primal", &input), &[product]);
        let slopes: Vec<_> = output("det", "gradient", &input).into_iter().step_by(size + 1).collect();
        assert_close(&slopes, &diagonal.map(|entry| product / entry).collect::<Vec<_>>());
    }
    let dense = json!({ "A": autodiff_bench::samples(25, 1), "ell": 5 });
    assert_close(&output("det", "gradient", &dense), &differences("det", "primal", &dense, &["A"], 0));
}

#[test]
fn camera_blocks_match_differences() {
    for [rx, ry, rz] in [[0.3, -0.2, 0.5], [0.0; 3]] {
        let camera = [rx, ry, rz, 1.0, -1.0, -6.0, 3.0, 0.5, -0.5, 0.1, 0.02];
        let input = json!({ "n": 2, "m": 3, "p": 40, "cam": camera, "x": [1.5, 0.5, 2.0], "w": 0.7, "feat": [1, 2] });
        let rows = [0, 1].map(|row| differences("ba", "objective", &input, &["cam", "x", "w"], row));
        assert_close(&output("ba", "jacobian", &input)[62..92], &rows.concat());
    }
}

#[test]
fn hand_jacobian_matches_differences() {
    let transforms: Vec<_> = (0..22).map(|bone| table(bone + 4, 4)[bone..].to_vec()).collect();
    let fingers: Vec<_> = (0..22).map(|bone| if bone % 4 == 1 { 0 } else { bone - 1 }).collect();
    // The second finger grows from the first, so their angles cannot share a pass.
    let mut grafted = fingers.clone();
    grafted[5] = 3;
    for (parents, us) in [(fingers, json!([[0.2, 0.3], [0.5, 0.1]])), (grafted, json!([]))] {
        let model = json!({
            "parents": parents, "base_relatives": transforms, "inverse_base_absolutes": transforms,
            "base_positions": table(3, 4), "weights": table(3, 22), "triangles": [[2, 0, 1]], "is_mirrored": true,
        });
        let data = json!({ "model": model, "points": [[1, 2, 3], [0, 1, 0]], "correspondences": [0, 0] });
        let input = json!({ "theta": autodiff_bench::samples(26, 1), "us": us, "data": data });
        let row = |row: usize| {
            let [own, shared] = ["us", "theta"].map(|key| differences("ht", "objective", &input, &[key], row));
            [own.chunks(2).nth(row / 3).unwrap_or_default(), &shared].concat()
        };
        assert_close(&output("ht", "jacobian", &input), &(0..6).flat_map(row).collect::<Vec<_>>());
    }
}

#[test]
fn a_newton_step_leads_each_centroid_to_its_mean() {
    let input = json!({ "points": [[0, 0], [2, 4], [9, 9]], "centroids": [[2, 1], [8, 7]] });
    assert_eq!(output("kmeans", "cost", &input), [19.0]);
    assert_eq!(output("kmeans", "dir", &input), [1.0, -1.0, -1.0, -2.0]);
}

/// The answers are GradBench's, for its standard inputs.
#[test]
fn every_pair_of_modes_finds_the_optimum() {
    for modes in ["ff", "fr", "rf", "rr"] {
        assert_close(&output("particle", modes, &json!({ "w": 0 })), &[0.207_191_87]);
        let saddle = output("saddle", modes, &json!({ "start": [1, 1] }));
        assert_close(&saddle.iter().map(|x| x * 1e6).collect::<Vec<_>>(), &[8.246_325; 4]);
    }
}
