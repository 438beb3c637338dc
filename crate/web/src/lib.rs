//! The engine's jobs as one WebAssembly export. `pkg/worker.js` is its only caller.
#![cfg(target_family = "wasm")]

mod host;

use host::{JsHost, WebHost};
use serde::{Serialize, de::DeserializeOwned};
use spyhop_engine::host::Pending;
use spyhop_engine::{Context, JobError, Jobs, Result, Run};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// Runs once, when the module is instantiated.
#[wasm_bindgen(start)]
pub fn start() {
    // Unless the module calls this itself, the linker runs the GPU crates' thousands of static
    // constructors on every call into it.
    #[expect(unsafe_code, reason = "the linker defines this function, and it is called once")]
    unsafe {
        unsafe extern "C" {
            fn __wasm_call_ctors();
        }
        __wasm_call_ctors();
    }
    console_error_panic_hook::set_once();
}

/// Runs the job `name` on a request in JSON. Resolves to its report, or rejects with a `JobError`.
#[wasm_bindgen]
pub async fn run(
    name: String,
    request: String,
    host: JsHost,
) -> std::result::Result<JsValue, JsValue> {
    let mut call = Call { name: &name, request: &request, host, started: None };
    spyhop_engine::list(&mut call);
    let started =
        call.started.unwrap_or_else(|| Err(JobError::input(format!("no job is named {name:?}"))));
    async { started?.await }.await.map_err(|error| to_js(&error))
}

struct Call<'a> {
    name: &'a str,
    request: &'a str,
    host: JsHost,
    started: Option<Result<Pending<'static, Result<JsValue>>>>,
}

impl Jobs for Call<'_> {
    fn add<Q, P, R, F>(&mut self, name: &'static str, job: impl FnOnce(Q, Run<P>) -> F)
    where
        Q: DeserializeOwned,
        P: Serialize + 'static,
        R: Serialize,
        F: Future<Output = Result<R>> + 'static,
    {
        if name != self.name {
            return;
        }
        let request =
            serde_json::from_str(self.request).map_err(|error| name_field(self.request, &error));
        self.started = Some(request.map(|request| {
            let (context, host) =
                (Context::new(Rc::new(WebHost(self.host.clone()))), self.host.clone());
            let report =
                job(request, Run::new(context, move |progress| host.progress(to_js(&progress))));
            Box::pin(async move { Ok(to_js(&report.await?)) }) as Pending<_>
        }));
    }
}

/// serde reports a column of JSON that the caller never saw. Say which field stands there instead.
fn name_field(request: &str, error: &serde_json::Error) -> JobError {
    let text = error.to_string();
    let fault =
        JobError::input(text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause));
    let key = request
        .get(..error.column())
        .and_then(|before| before.rsplit_once("\":")?.0.rsplit('"').next());
    match key {
        Some(key) if !text.contains(" field `") => fault.within(key),
        _ => fault,
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    let serializer =
        serde_wasm_bindgen::Serializer::json_compatible().serialize_bytes_as_arrays(false);
    value.serialize(&serializer).expect("reports hold no integer beyond 2^53 and only text as keys")
}
