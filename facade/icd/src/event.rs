//! Events.

use opencl_sys::*;
use smallvec::SmallVec;
use wgcl::internal::defer;
use wgcl::{Code, Result, Status, UserEvent, ensure, error};

use crate::call::{Reply, counted, create, query, status, unknown_query};
use crate::context::Context;
use crate::handle::{Handle, Id, Object, kind};
use crate::pointer::{In, Out, UserData};
use crate::queue::Queue;
use crate::system;

pub type Events = SmallVec<[wgcl::Event; 4]>;

pub struct Event {
    event: wgcl::Event,
    origin: Origin,
    pub context: Handle<Context>,
}
kind!(Event, "cl_event", INVALID_EVENT);
counted!(Event, clRetainEvent, clReleaseEvent);

enum Origin {
    Command(Handle<Queue>, cl_command_type),
    User(UserEvent),
}

impl Event {
    pub fn of_command(event: wgcl::Event, queue: &Handle<Queue>, kind: cl_command_type) -> Handle<Self> {
        Object::create(Self { event, origin: Origin::Command(queue.clone(), kind), context: queue.context.clone() })
    }

    /// The event, after it has had a chance to end. A program may ask in a loop that does nothing else.
    fn polled(&self) -> &Self {
        if cfg!(target_family = "wasm") && self.status() > CL_COMPLETE {
            system::yield_now();
        }
        self
    }

    fn status(&self) -> cl_int {
        match self.event.status() {
            Status::Complete => CL_COMPLETE,
            Status::Failed(error) => error.code().0,
            Status::Submitted => CL_SUBMITTED,
            _ => CL_QUEUED,
        }
    }
}

pub fn events(ids: &[Id<Event>]) -> Result<Events> {
    ids.iter().map(|id| Ok(id.get()?.event.clone())).collect()
}

#[unsafe(no_mangle)]
pub extern "system" fn clWaitForEvents(count: cl_uint, list: In<Id<Event>>) -> cl_int {
    let first = list.items(count as usize).and_then(<[_]>::first).copied().unwrap_or(Id::NULL);
    status("clWaitForEvents", first, || {
        let events = events(list.list(count, "the list of events")?)?;
        let together = events.iter().all(|event| event.context() == events[0].context());
        ensure!(together, INVALID_CONTEXT, "the events belong to different contexts");
        wgcl::Event::wait_all(&events).map_err(|cause| error!(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{cause}"))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetEventInfo(
    id: Id<Event>,
    name: cl_event_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetEventInfo", id, Reply(room, value, size), || {
        let event = id.get()?;
        Ok(match (name, &event.origin) {
            (CL_EVENT_COMMAND_EXECUTION_STATUS, _) => event.polled().status().into(),
            (CL_EVENT_CONTEXT, _) => event.context.id().into(),
            (CL_EVENT_REFERENCE_COUNT, _) => event.references().into(),
            (CL_EVENT_COMMAND_QUEUE, Origin::Command(queue, _)) => queue.id().into(),
            (CL_EVENT_COMMAND_QUEUE, Origin::User(_)) => Id::<Queue>::NULL.into(),
            (CL_EVENT_COMMAND_TYPE, &Origin::Command(_, kind)) => kind.into(),
            (CL_EVENT_COMMAND_TYPE, Origin::User(_)) => CL_COMMAND_USER.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetEventProfilingInfo(
    id: Id<Event>,
    name: cl_profiling_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetEventProfilingInfo", id, Reply(room, value, size), || {
        let profile = id.get()?.polled().event.profile();
        Ok(match name {
            CL_PROFILING_COMMAND_QUEUED => profile?.queued,
            CL_PROFILING_COMMAND_SUBMIT => profile?.submitted,
            CL_PROFILING_COMMAND_START => profile?.started,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => profile?.ended,
            _ => return Err(unknown_query(name)),
        }
        .into())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateUserEvent(context: Id<Context>, code: Out<cl_int>) -> Id<Event> {
    create("clCreateUserEvent", context, code, || {
        let context = context.get()?;
        let user = UserEvent::new(&context.context);
        Ok(Object::create(Event { event: user.event().clone(), origin: Origin::User(user), context }))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetUserEventStatus(id: Id<Event>, outcome: cl_int) -> cl_int {
    status("clSetUserEventStatus", id, || match &id.get()?.origin {
        Origin::User(user) if outcome == CL_COMPLETE => user.complete(),
        Origin::User(user) => user.fail(Code(outcome)),
        Origin::Command(..) => Err(error!(INVALID_EVENT, "the event is not a user event")),
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetEventCallback(
    id: Id<Event>,
    stage: cl_int,
    callback: Option<extern "system" fn(Id<Event>, cl_int, UserData)>,
    data: UserData,
) -> cl_int {
    status("clSetEventCallback", id, || {
        let event = id.get()?;
        let callback = callback.ok_or_else(|| error!(INVALID_VALUE, "the callback is null"))?;
        ensure!(
            (CL_COMPLETE..=CL_SUBMITTED).contains(&stage),
            INVALID_VALUE,
            "{stage} is not a status to be called at"
        );
        let (inner, now) = (event.event.clone(), event.status());
        // The closure keeps the handle valid until it has run.
        let call = move |outcome| callback(event.id(), outcome, data);
        if stage == CL_SUBMITTED && now == CL_SUBMITTED {
            defer(Box::new(move || call(stage)));
        } else {
            // A batch gives no sign between its submission and its end, so the earlier stages are told then too.
            inner.on_complete(move |result| call(result.map_or_else(|error| error.code().0, |()| stage)));
        }
        Ok(())
    })
}
