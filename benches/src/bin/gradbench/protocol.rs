//! The messages, and the answer to each.

use std::panic;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::input::Result;
use crate::problems;
use crate::timer::Timer;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Request {
    Start,
    Define {
        module: String,
    },
    Evaluate {
        module: String,
        function: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

/// Every line gets an answer. It has a null `id` if the line has none.
pub fn answer(line: &[u8]) -> Value {
    let message: Result<Value> = serde_json::from_slice(line).map_err(Into::into);
    let id = message.as_ref().ok().and_then(|message| message["id"].as_i64());
    let outcome = message.and_then(|message| {
        id.ok_or("the message has no integer `id`")?;
        let request = serde_json::from_value(message)?;
        // An input that no check foresaw, such as a size that overflows, must not end the run.
        panic::catch_unwind(|| serve(request)).unwrap_or_else(|_| Err("the evaluation panicked".into()))
    });
    let mut answer = outcome.unwrap_or_else(|error| json!({ "success": false, "error": error.to_string() }));
    answer["id"] = json!(id);
    answer
}

fn serve(request: Request) -> Result<Value> {
    match request {
        Request::Start => Ok(json!({ "tool": "autodiff-core" })),
        Request::Define { module } => problems::find(&module).map(|_| json!({ "success": true })),
        Request::Evaluate { module, function, input } => {
            let mut timer = Timer::for_input(&input)?;
            let output = problems::find(&module)?(&function, input, &mut timer)?;
            Ok(json!({ "success": true, "output": output, "timings": timer.timings() }))
        }
        Request::Other => Ok(json!({})),
    }
}
