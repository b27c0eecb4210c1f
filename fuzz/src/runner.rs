//! Compiles batches of programs through the macro and runs them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::program::{Modes, Program};

const SUBJECT_IMPORTS: &str = "use {autodiff_core::{detach, differentiable}, oracle::trace};";
const TWIN_IMPORTS: &str =
    "use oracle::{trace, update, dual::{self as num_traits, Cast, Double as f64, Float as _, Single as f32, detach}};";

#[derive(Clone, Debug)]
pub enum Outcome {
    /// At this many points.
    Agrees(usize),
    Mismatch(String),
    /// The macro refused the program, panicked, or wrote code that does not compile.
    CompileError(String),
    /// A loop with `snapshots` uses a borrow that plain code made, which is documented not to compile.
    Refused,
    /// The program is wrong without the macro.
    Invalid(String),
}

/// A directory with the libraries that generated crates link to.
pub struct Runner {
    directory: PathBuf,
}

impl Runner {
    pub fn new() -> io::Result<Self> {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let target = env::var_os("CARGO_TARGET_DIR").map_or(package.join("../target"), PathBuf::from);
        let target = std::path::absolute(target)?;
        let runner = Self { directory: target.join(format!("fuzz/{}", std::process::id())) };
        fs::create_dir_all(&runner.directory)?;

        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(package).args(["build", "--offline", "--message-format=json-render-diagnostics"]);
        if !cfg!(debug_assertions) {
            // Optimizing the macro pays for itself in a campaign, but not in the test suite.
            cargo.args(["--release", "--config=profile.release.build-override.opt-level=1"]);
        }
        let messages =
            succeed(cargo.args(["-p", "autodiff-core", "--features=__verify", "--target-dir"]).arg(&target))?;
        // Copies, so that rebuilding the compiler does not disturb a campaign.
        for path in messages.split('"').map(Path::new) {
            let is_library = path.extension().is_some_and(|e| e == "rlib" || e == env::consts::DLL_EXTENSION);
            if let Some(name) = path.file_name().filter(|_| is_library) {
                fs::copy(path, runner.directory.join(name))?;
            }
        }
        let mut rustc = runner.rustc();
        succeed(rustc.args(["-O", "--crate-type=rlib", "--crate-name=oracle"]).arg(package.join("src/oracle/mod.rs")))?;
        Ok(runner)
    }

    fn rustc(&self) -> Command {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.current_dir(&self.directory).args(["--edition=2024", "--cap-lints=allow", "--error-format=short", "-L."]);
        // Cargo has built the runtime with these, and its vectors must mean the same here.
        rustc.args(env::var("RUSTFLAGS").unwrap_or_default().split_whitespace());
        rustc
    }

    /// Calls that overlap in time need different `job` numbers.
    pub fn run(&self, job: usize, programs: &[Program]) -> io::Result<Vec<Outcome>> {
        let batch = self.directory.join(format!("batch{job}"));
        fs::create_dir_all(&batch)?;
        for (i, program) in programs.iter().enumerate() {
            let subject = format!("{SUBJECT_IMPORTS}\n{}\n{}", program.source(), case_source(program, i));
            let twin = format!("{TWIN_IMPORTS}\n{}", program.dual_source());
            fs::write(batch.join(format!("subject{i}.rs")), subject)?;
            fs::write(batch.join(format!("twin{i}.rs")), twin)?;
        }
        let mut outcomes = vec![None; programs.len()];
        let binary = batch.join(format!("batch{}", env::consts::EXE_SUFFIX));
        // An error can hide those of later compiler phases, so this repeats until the rest builds.
        let built = loop {
            let left: Vec<_> = (0..programs.len()).filter(|&i| outcomes[i].is_none()).collect();
            fs::write(batch.join("main.rs"), main_source(&left))?;
            let mut rustc = self.rustc();
            rustc.args(["--extern=autodiff_core=libautodiff_core.rlib", "--extern=oracle", "--extern=num_traits"]);
            rustc.args(["-Ccodegen-units=1", "-Cembed-bitcode=no"]);
            if !cfg!(debug_assertions) {
                // The checks of `std`'s unsafe preconditions are a large part of unoptimized code.
                rustc.args(["-Cdebug-assertions=off", "-Coverflow-checks=on"]);
            }
            let output = rustc.arg("-o").arg(&binary).arg(batch.join("main.rs")).output()?;
            if output.status.success() {
                break left;
            }
            let errors = String::from_utf8_lossy(&output.stderr);
            left.iter().for_each(|&i| outcomes[i] = blame(&errors, &batch, i));
            if left.iter().all(|&i| outcomes[i].is_none()) {
                return Err(io::Error::other(errors));
            }
        };
        for (case, i) in built.into_iter().enumerate() {
            outcomes[i] = Some(run_case(&binary, case)?);
        }
        Ok(outcomes.into_iter().flatten().collect())
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}

fn succeed(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr))),
    }
}

/// In a module of its own, where the program's lower-case constants cannot be taken for patterns.
fn case_source(program: &Program, index: usize) -> String {
    let with = |modes, closure| if program.modes >= modes { format!("Some({closure})") } else { "None".to_owned() };
    format!(
        "pub mod case {{ use super::f; use oracle::check::{{Case, Subject}};\n\
         pub const CASE: Case = Case::{}(Subject {{\n\
         plain: f, twin: crate::twin{index}::f, is_exact: {}, is_coarse: {},\nvjp: {},\njvp: {},\nhvp: {} }}); }}\n",
        if program.is_single { "Single" } else { "Double" },
        !program.simd,
        program.source().contains("f32"),
        with(Modes::Reverse, program.entry.source()),
        with(Modes::Forward, "|x, v| f::jvp(x, v)"),
        with(Modes::Hessian, "|x, v| f::hvp(x, v)"),
    )
}

fn main_source(included: &[usize]) -> String {
    let (mut modules, mut cases) = (String::new(), String::new());
    for &i in included {
        let _ = writeln!(modules, "mod subject{i}; mod twin{i};");
        let _ = writeln!(cases, "subject{i}::case::CASE,");
    }
    format!("{modules}fn main() {{ oracle::check::main(&[\n{cases}]) }}\n")
}

fn blame(errors: &str, batch: &Path, program: usize) -> Option<Outcome> {
    let first_in = |module: &str| {
        let file = format!("{module}{program}.rs");
        let (_, error) = errors.lines().find_map(|line| line.split_once(&format!("{file}:")))?;
        let (position, message) = error.split_once(": ")?;
        Some(format!("{message}, at `{}`", excerpt(&batch.join(file), position).unwrap_or_default()))
    };
    first_in("twin").map(Outcome::Invalid).or_else(|| {
        let error = first_in("subject")?;
        Some(if error.contains("a loop with `snapshots` uses") {
            Outcome::Refused
        } else {
            Outcome::CompileError(error)
        })
    })
}

/// The text that starts at `line:column`.
fn excerpt(file: &Path, position: &str) -> Option<String> {
    let (line, column) = position.split_once(':')?;
    let (line, column) = (line.parse::<usize>().ok()? - 1, column.parse::<usize>().ok()? - 1);
    Some(fs::read_to_string(file).ok()?.lines().nth(line)?.chars().skip(column).take(70).collect())
}

fn run_case(binary: &Path, case: usize) -> io::Result<Outcome> {
    let output = Command::new(binary).arg(case.to_string()).env("RUST_BACKTRACE", "0").output()?;
    let (report, panics) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    Ok(match report.trim().split_once(' ') {
        Some(("compared", points)) => Outcome::Agrees(points.parse().map_err(io::Error::other)?),
        Some(("invalid", why)) => Outcome::Invalid(format!("{why}{panics}")),
        Some(("mismatch", what)) => Outcome::Mismatch(format!("{what}{panics}")),
        _ => Outcome::Mismatch(format!("crashed with {}{panics}", output.status)),
    })
}
