//! Time and storage of each checkpoint policy, on an ODE, a stencil and a small network.

use std::hint::black_box;

use autodiff_bench::{assert_agree, fastest, samples};
use autodiff_core::Workspace;

/// The same three programs under one policy.
macro_rules! programs {
    ($policy:ident) => {
        #[autodiff_core::differentiable(reverse, checkpoint = $policy)]
        mod $policy {
            /// 2,000 midpoint steps of a damped, driven pendulum.
            pub fn ode(p: &[f64]) -> f64 {
                let (h, stiffness, damping, drive) = (0.01, p[2].exp(), p[3] * p[3], p[4]);
                let (mut angle, mut speed) = (p[0], p[1]);
                for step in 0..2000 {
                    let push = drive * (h * f64::from(step)).cos();
                    let half_angle = angle + 0.5 * h * speed;
                    let half_speed = speed + 0.5 * h * (push - stiffness * angle.sin() - damping * speed);
                    angle += h * half_speed;
                    speed += h * (push - stiffness * half_angle.sin() - damping * half_speed);
                }
                angle * angle + speed * speed
            }

            /// 50 steps of diffusion whose conductivity depends on the temperature.
            pub fn stencil(start: &[f64]) -> f64 {
                let (mut u, mut next) = (start.to_vec(), start.to_vec());
                for _ in 0..50 {
                    for i in 1..u.len() - 1 {
                        let conductivity = 0.2 / (1.0 + u[i] * u[i]);
                        next[i] = u[i] + conductivity * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
                    }
                    std::mem::swap(&mut u, &mut next);
                }
                u.iter().map(|u| u * u).sum()
            }

            /// The squared error of a network with 16 inputs and 32 hidden units, on rows of inputs and a target.
            #[differentiable(wrt(weights))]
            pub fn network(weights: &[f64], data: &[f64]) -> f64 {
                let (first, second) = weights.split_at(16 * 32);
                let mut loss = 0.0;
                for sample in data.chunks_exact(17) {
                    let (input, mut output) = (&sample[..16], 0.0);
                    for (row, weight) in first.chunks_exact(16).zip(second) {
                        output += weight * row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>().tanh();
                    }
                    loss += (output - sample[16]).powi(2);
                }
                loss
            }
        }
    };
}

programs!(auto);
programs!(store);
programs!(recompute);

/// Prints one row: for each policy, its time over the function's and the most bytes that it held.
macro_rules! compare {
    ($program:ident, $len:expr $(, $data:expr)?) => {{
        let x = samples($len, 1);
        let mut runs = [(); 3].map(|()| (Workspace::new(), vec![0.0; x.len()]));
        let [a, s, r] = &mut runs;
        let [value, times @ ..] = fastest([
            &mut || _ = black_box(auto::$program(black_box(&x) $(, $data)?)),
            &mut || _ = black_box(auto::$program::vjp_in(&mut a.0, black_box(&x), &mut a.1, $($data,)? 1.0)),
            &mut || _ = black_box(store::$program::vjp_in(&mut s.0, black_box(&x), &mut s.1, $($data,)? 1.0)),
            &mut || _ = black_box(recompute::$program::vjp_in(&mut r.0, black_box(&x), &mut r.1, $($data,)? 1.0)),
        ]);
        for gradient in [store::$program::grad(&x $(, $data)?), recompute::$program::grad(&x $(, $data)?)] {
            assert_agree(stringify!($program), &gradient, &auto::$program::grad(&x $(, $data)?));
        }
        print!("| {} |", stringify!($program));
        for (time, (workspace, _)) in times.iter().zip(&runs) {
            print!(" {:.2} | {} |", time / value, workspace.high_water());
        }
        println!(" {:.2} |", times[0] / times[1].min(times[2]));
    }};
}

fn main() {
    println!("| Program | `auto` | bytes | `store` | bytes | `recompute` | bytes | `auto` over the faster |");
    println!("|{}", " --- |".repeat(8));
    compare!(ode, 5);
    compare!(stencil, 1000);
    let data = samples(64 * 17, 2);
    compare!(network, 16 * 32 + 32, &data);
}
