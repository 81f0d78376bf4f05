//! The bindings under the npm package. They only carry values across; `js/` gives them their JavaScript shape.

#![cfg(target_family = "wasm")]

mod context;
mod memory;
mod program;
mod queue;

use std::cell::OnceCell;

use js_sys::{Function, Object, Reflect};
use wasm_bindgen::prelude::*;

thread_local!(static MAKE_ERROR: OnceCell<Function> = const { OnceCell::new() });

/// Sets how errors are made, from an OpenCL code's name and a message, and who hears of a panic.
#[wasm_bindgen]
pub fn install(make_error: Function, on_panic: Function) {
    MAKE_ERROR.with(|cell| cell.set(make_error).ok());
    let on_panic = callback(on_panic);
    std::panic::set_hook(Box::new(move |panic| on_panic(&panic.to_string())));
}

/// An error on its way to becoming an exception.
pub struct Failure(wgcl::Error);

type Result<T> = std::result::Result<T, Failure>;

impl From<wgcl::Error> for Failure {
    fn from(error: wgcl::Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> JsValue {
        let (code, message) = (error.code().to_string().into(), error.message().into());
        let made = MAKE_ERROR.with(|cell| Some(cell.get()?.call2(&JsValue::NULL, &code, &message)));
        made.map_or(message, |made| made.unwrap_or_else(|thrown| thrown))
    }
}

fn invalid(code: wgcl::Code, message: &str) -> Failure {
    Failure(wgcl::Error::new(code, message))
}

/// A JavaScript function as a handler. A page has one thread, so it is never sent to another.
fn callback(function: Function) -> impl Fn(&str) + Send + Sync {
    let function = send_wrapper::SendWrapper::new(function);
    move |text| drop(function.call1(&JsValue::NULL, &text.into()))
}

/// A plain object with these properties.
fn object<'a>(properties: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (name, value) in properties {
        Reflect::set(&object, &name.into(), &value).ok();
    }
    object.into()
}

fn array<T: Into<JsValue>>(items: impl IntoIterator<Item = T>) -> JsValue {
    items.into_iter().map(Into::into).collect::<js_sys::Array>().into()
}
