//! Contexts.

use std::ffi::{CString, c_char, c_void};

use opencl_sys::*;
use wgcl::{Result, ensure, error};

use crate::allocations::Allocations;
use crate::call::{Answer, Reply, counted, create, query, status, unknown_query};
use crate::device::Device;
use crate::handle::{Destructors, Handle, Id, Notify, Object, kind};
use crate::platform::{self, Platform};
use crate::pointer::{In, Out, UserData};
use crate::{fork, system};

type OnError = Option<extern "system" fn(*const c_char, *const c_void, usize, UserData)>;

/// The program's function that hears of failures, and its data.
#[derive(Clone, Copy)]
pub struct Listener(pub OnError, pub UserData);

impl Listener {
    pub fn notify(self, message: &str) {
        if let (Self(Some(on_error), data), Ok(message)) = (self, CString::new(message.replace('\0', ""))) {
            on_error(message.as_ptr(), std::ptr::null(), 0, data);
        }
    }
}

pub struct Context {
    pub context: wgcl::Context,
    pub devices: Vec<Handle<Device>>,
    pub listener: Listener,
    pub allocations: Allocations,
    properties: Vec<cl_context_properties>,
    destructors: Destructors,
}
kind!(Context, "cl_context", INVALID_CONTEXT);
counted!(Context, clRetainContext, clReleaseContext);

impl Context {
    fn create(
        properties: In<cl_context_properties>,
        devices: impl FnOnce() -> Result<Vec<Handle<Device>>>,
        on_error: OnError,
        data: UserData,
    ) -> Result<Handle<Self>> {
        let properties = properties.properties();
        check_properties(&properties)?;
        ensure!(on_error.is_some() || data.is_null(), INVALID_VALUE, "there is user data, but no callback");
        let listener = Listener(on_error, data);
        let open = || {
            let mut distinct: Vec<Handle<Device>> = Vec::new();
            for device in devices()? {
                if distinct.iter().all(|known| known.id() != device.id()) {
                    distinct.push(device);
                }
            }
            let context = wgcl::Context::new(&distinct.iter().map(|device| device.0.clone()).collect::<Vec<_>>())?;
            Result::Ok((context, distinct))
        };
        let (context, devices) = open().inspect_err(|error: &wgcl::Error| listener.notify(&error.to_string()))?;
        context.on_message(move |message| listener.notify(message));
        context.on_print(system::print);
        fork::watch();
        Ok(Object::create(Self {
            context,
            devices,
            listener,
            allocations: Allocations::default(),
            properties,
            destructors: Destructors::default(),
        }))
    }

    /// One of its devices.
    pub fn device(&self, id: Id<Device>) -> Result<Handle<Device>> {
        let device = id.get()?;
        let is_ours = self.devices.iter().any(|known| known.id() == id);
        ensure!(is_ours, INVALID_DEVICE, "{} is not in the context", device.0.info().name);
        Ok(device)
    }
}

impl Drop for Context {
    /// Commands may outlive the handle, and the callback's data need not.
    fn drop(&mut self) {
        self.context.on_message(|_| {});
    }
}

fn check_properties(properties: &[cl_context_properties]) -> Result<()> {
    let (pairs, _) = properties.as_chunks();
    for (at, &[name, value]) in pairs.iter().enumerate() {
        ensure!(
            pairs[..at].iter().all(|pair| pair[0] != name),
            INVALID_PROPERTY,
            "the property {name:#x} is given twice"
        );
        match name {
            CL_CONTEXT_PLATFORM => drop(Id::<Platform>::from_address(value as usize).get()?),
            CL_CONTEXT_INTEROP_USER_SYNC if (0..=1).contains(&value) => {}
            _ => return Err(error!(INVALID_PROPERTY, "the context property {name:#x} = {value:#x} is not supported")),
        }
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateContext(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: In<Id<Device>>,
    on_error: OnError,
    data: UserData,
    code: Out<cl_int>,
) -> Id<Context> {
    create("clCreateContext", platform::id(), code, || {
        let devices = || devices.list(count, "the list of devices")?.iter().map(|id| id.get()).collect();
        Context::create(properties, devices, on_error, data)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateContextFromType(
    properties: In<cl_context_properties>,
    types: cl_device_type,
    on_error: OnError,
    data: UserData,
    code: Out<cl_int>,
) -> Id<Context> {
    create("clCreateContextFromType", platform::id(), code, || {
        Context::create(properties, || platform::devices(types), on_error, data)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetContextInfo(
    id: Id<Context>,
    name: cl_context_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetContextInfo", id, Reply(room, value, size), || {
        let context = id.get()?;
        Ok(match name {
            CL_CONTEXT_REFERENCE_COUNT => context.references().into(),
            CL_CONTEXT_NUM_DEVICES => (context.devices.len() as cl_uint).into(),
            CL_CONTEXT_DEVICES => Answer::handles(&context.devices),
            CL_CONTEXT_PROPERTIES => Answer::list(&context.properties),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetContextDestructorCallback(
    id: Id<Context>,
    callback: Option<Notify<Context>>,
    data: UserData,
) -> cl_int {
    status("clSetContextDestructorCallback", id, || id.get()?.destructors.add(id, callback, data))
}
