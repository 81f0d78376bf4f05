//! Every item of the first release's API, with its signature. The test is that this compiles, and lines are only
//! ever added to it.

#![allow(dead_code, clippy::type_complexity, reason = "nothing here runs")]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{DerefMut, Range};
use std::path::PathBuf;
use std::time::Duration;

use wgcl::*;

macro_rules! implement {
    ($bounds:tt: $($ty:ty),+) => { $(implement!(@one $bounds $ty);)+ };
    (@one [$($bounds:tt)+] $ty:ty) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            check::<$ty>();
        };
    };
}

macro_rules! signatures {
    ($($item:expr => $signature:ty;)+) => { $(const _: $signature = $item;)+ };
}

implement!([Clone + Debug + Send + Sync + Unpin + 'static]: Platform, Device, DeviceInfo, Context, Queue, Event, UserEvent,
    Program, Kernel, Buffer<u8>, Image, Options, Translation, Source, Status, Error, BindingInfo);
implement!([Eq]: Device, Context, Queue, Source, Status, Error, BindingInfo);
implement!([Copy + Debug + Eq + Send + Sync]: Accounts, DeviceKind, Support, Code, Profile, NdRange, Access, Addressing,
    Filter, Sampler, ChannelOrder, ChannelType, Format, Shape, ProgramKind, QueueOptions);
implement!([Copy + Debug + Send + Sync]: Local<u8>, Null, ByValue<u8>, Parameter<'static>);
implement!([Copy + From<&'static Buffer<u8>> + From<&'static Image>]: Region<'static>);
implement!([Hash]: Code, ChannelOrder, ChannelType, Format);
implement!([Default]: Accounts, Access, Options, QueueOptions);
implement!([Display]: Accounts, Code);
implement!([std::error::Error]: Error);
implement!([Pod + Zeroable]: u8);
implement!([From<usize> + From<[usize; 1]> + From<[usize; 3]>]: NdRange);
implement!([From<&'static str> + From<String> + From<&'static String>]: Source);
implement!([IntoFuture<IntoFuture = EventFuture>]: Event);
implement!([Future<Output = Result<()>> + Debug + Send + Unpin]: EventFuture);
implement!([Future<Output = Result<Vec<u8>>> + Send + Unpin]: Reading<u8>);
implement!([DerefMut<Target = [u8]> + Send]: Mapped<u8>);
implement!([Send]: Command<'static>);
implement!([Argument]: i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, [i8; 2], [f32; 4], [f64; 16], &Buffer<u8>, &Image,
    Sampler, Local<u8>, Null, ByValue<[u8; 3]>);
implement!([Arguments]: (), (u8,), (u8, f32),
    (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8));

signatures! {
    Platform::new => fn() -> Result<Platform, Error>;
    Platform::with_options => fn(Options) -> Result<Platform>;
    Platform::devices => fn(&Platform) -> &[Device];

    Options::new => fn() -> Options;
    Options::from_env => fn() -> Result<Options>;
    [Options::device, Options::backends] => [fn(Options, String) -> Options; 2];
    [Options::software_as_gpu, Options::web_limits, Options::untrusted_kernels] => [fn(Options, bool) -> Options; 3];
    [Options::check, Options::log] => [fn(Options, bool) -> Options; 2];
    [Options::trace, Options::dump] => [fn(Options, &'static str) -> Options; 2];
    Options::memory_budget => fn(Options, u64) -> Options;
    Options::deadlock_timeout => fn(Options, Duration) -> Options;
    Options::cache => fn(Options, Option<PathBuf>) -> Options;

    Device::info => fn(&Device) -> &DeviceInfo;
    Device::accounts => fn(&Device) -> Accounts;
    Device::trim => fn(&Device);
    Device::index => fn(&Device) -> usize;
    |it| [it.name, it.vendor, it.driver] => fn(DeviceInfo) -> [String; 3];
    |it| [it.vendor_id, it.compute_units, it.local_memory_bytes, it.max_work_group_size] => fn(DeviceInfo) -> [u32; 4];
    |it| (it.preferred_work_group_multiple, it.max_work_item_sizes) => fn(DeviceInfo) -> (u32, [u32; 3]);
    |it| ([it.memory_bytes, it.max_buffer_bytes], it.kind) => fn(DeviceInfo) -> ([u64; 2], DeviceKind);
    |it| (it.backend, it.extensions) => fn(DeviceInfo) -> (&'static str, Vec<&'static str>);
    |it| ([it.long, it.double, it.half], [it.unified_memory, it.gpu_timestamps]) => fn(DeviceInfo) -> ([Support; 3], [bool; 2]);
    |it| [it.live, it.pooled, it.in_flight, it.peak, it.staging, it.hits, it.misses, it.spills] => fn(Accounts) -> [u64; 8];
    ([DeviceKind::Gpu, DeviceKind::Cpu], [Support::Native, Support::Emulated]) => ([DeviceKind; 2], [Support; 2]);

    Context::on_best_device => fn() -> Result<Context>;
    Context::new => fn(&[Device]) -> Result<Context>;
    Context::devices => fn(&Context) -> &[Device];
    Context::queue => fn(&Context) -> Queue;
    Context::on_message => fn(&Context, fn(&str));
    Context::on_print => fn(&Context, fn(&[u8]));

    Error::new => fn(Code, String) -> Error;
    Error::code => fn(&Error) -> Code;
    Error::message => fn(&Error) -> &str;
    Code::name => fn(Code) -> Option<&'static str>;
    Code => fn(i32) -> Code;

    Source::new => fn(Vec<u8>) -> Source;
    Source::spirv => fn(Vec<u8>) -> Source;
    Source::specialize => fn(Source, u32, f32) -> Source;
    [Source::name, Source::options] => [fn(Source, &'static str) -> Source; 2];
    Source::header => fn(Source, &str, Vec<u8>) -> Source;
    Source::translate => fn(&Source, Option<&Device>, [u32; 3]) -> Result<Vec<Translation>>;
    |it| ([it.kernel, it.wgsl, it.entry_point, it.log], it.local_size) => fn(Translation) -> ([String; 4], [u32; 3]);
    |it| (it.bindings, it.parameters, it.constants) => fn(Translation) -> (Vec<BindingInfo>, Vec<String>, Vec<u8>);
    |it| ([it.role, it.buffer_type], it.argument) => fn(BindingInfo) -> ([&'static str; 2], Option<(usize, String)>);

    [Program::build, Program::compile] => [fn(&Context, String) -> Result<Program>; 2];
    Program::link => fn(&Context, &[&Program], &str) -> Result<Program>;
    Program::from_binary => fn(&Context, &[u8]) -> Result<Program>;
    Program::binary => fn(&Program) -> Vec<u8>;
    Program::kind => fn(&Program) -> ProgramKind;
    Program::log => fn(&Program) -> String;
    |it| (it.kernel_names().len(), it.kernel_names().next()) => fn(&Program) -> (usize, Option<&str>);
    Program::kernel => fn(&Program, &str) -> Result<Kernel>;
    Program::context => fn(&Program) -> &Context;

    Kernel::name => fn(&Kernel) -> &str;
    |it| (it.parameters().len(), it.parameters().next()) => fn(&Kernel) -> (usize, Option<Parameter<'_>>);
    |it| [it.name, it.type_name] => fn(Parameter<'_>) -> [&str; 2];
    Kernel::program => fn(&Kernel) -> &Program;
    Kernel::context => fn(&Kernel) -> &Context;
    Kernel::duplicate => fn(&Kernel) -> Kernel;
    Kernel::set_arg => fn(&Kernel, usize, Null) -> Result<()>;
    Kernel::set_args::<(u8, f32)> => fn(&Kernel, (u8, f32)) -> Result<()>;
    Kernel::local_bytes => fn(&Kernel) -> u64;
    Kernel::local_size => fn(&Kernel, &Device, usize) -> Result<[u32; 3]>;
    Local::new => fn(usize) -> Local<u8>;
    (Null, ByValue(0)) => (Null, ByValue<u8>);
    NdRange::new => fn(Vec<usize>) -> NdRange;
    [NdRange::local, NdRange::offset] => [fn(NdRange, [usize; 2]) -> NdRange; 2];

    Buffer::new => fn(&Context, usize) -> Result<Buffer<u8>>;
    Buffer::from_slice => fn(&Context, &[u8]) -> Result<Buffer<u8>>;
    Buffer::with_access => fn(Buffer<u8>, Access) -> Buffer<u8>;
    Buffer::len => fn(&Buffer<u8>) -> usize;
    Buffer::is_empty => fn(&Buffer<u8>) -> bool;
    Buffer::slice => fn(&Buffer<u8>, Range<usize>) -> Result<Buffer<u8>>;
    Buffer::rect => fn(&Buffer<u8>, [usize; 2], [usize; 3], [usize; 3]) -> Result<Region<'_>>;
    Buffer::cast::<f32> => fn(&Buffer<u8>) -> Result<Buffer<f32>>;
    Buffer::context => fn(&Buffer<u8>) -> &Context;
    Region::size => fn(&Region<'static>) -> u64;

    Image::new => fn(&Context, Format, Shape) -> Result<Image>;
    Image::from_slice::<u8> => fn(&Context, Format, Shape, &[u8]) -> Result<Image>;
    Image::from_buffer::<u8> => fn(&Buffer<u8>, Format, Shape) -> Result<Image>;
    Image::with_access => fn(Image, Access) -> Image;
    Image::format => fn(&Image) -> Format;
    Image::shape => fn(&Image) -> Shape;
    Image::region => fn(&Image, [usize; 3], [usize; 3]) -> Result<Region<'_>>;
    [Shape::D1, Shape::D1Buffer] => [fn(usize) -> Shape; 2];
    [Shape::D1Array, Shape::D2] => [fn(usize, usize) -> Shape; 2];
    [Shape::D2Array, Shape::D3] => [fn(usize, usize, usize) -> Shape; 2];
    Shape::extent => fn(Shape) -> [usize; 3];
    Format::RGBA8 => Format;
    Format::new => fn(ChannelOrder, ChannelType) -> Result<Format>;
    || Format::all().next() => fn() -> Option<Format>;
    Format::order => fn(Format) -> ChannelOrder;
    Format::channel_type => fn(Format) -> ChannelType;
    Format::pixel_size => fn(Format) -> usize;
    ChannelOrder::from_code => fn(u32) -> Option<ChannelOrder>;
    ChannelType::from_code => fn(u32) -> Option<ChannelType>;
    Sampler::new => fn(bool, Addressing, Filter) -> Sampler;

    QueueOptions::new => fn() -> QueueOptions;
    [QueueOptions::out_of_order, QueueOptions::profiling] => [fn(QueueOptions, bool) -> QueueOptions; 2];
    Queue::new => fn(&Context, &Device, QueueOptions) -> Result<Queue>;
    Queue::context => fn(&Queue) -> &Context;
    Queue::device => fn(&Queue) -> &Device;
    Queue::enqueue => fn(&Queue, Command) -> Result<()>;
    Queue::submit => fn(&Queue, Command) -> Result<Event>;
    Queue::launch => fn(&Queue, &Kernel, usize) -> Result<()>;
    |queue, to, data| queue.write::<u8>(to, data) => fn(&Queue, &Image, &[u8]) -> Result<()>;
    |queue, from, data| queue.read_into::<u8>(from, data) => fn(&Queue, &Image, &mut [u8]) -> Result<()>;
    Queue::read::<u8> => fn(&Queue, &Buffer<u8>) -> Result<Vec<u8>>;
    |queue, from, after| queue.read_async::<u8>(from, after) => fn(&Queue, &Image, &[Event]) -> Result<Reading<u8>>;
    Queue::map::<u8> => fn(&Queue, &Buffer<u8>) -> Result<Mapped<u8>>;
    Queue::flush => fn(&Queue);
    Queue::finish => fn(&Queue) -> Result<()>;
    Reading::event => fn(&Reading<u8>) -> &Event;
    Reading::wait => fn(Reading<u8>) -> Result<Vec<u8>>;
    Mapped::unmap => fn(Mapped<u8>) -> Result<()>;

    |kernel| Command::launch(kernel, 1) => fn(&Kernel) -> Command<'_>;
    |to, data| Command::write::<u8>(to, data) => for<'a> fn(&'a Image, &[u8]) -> Command<'a>;
    |from, to| Command::copy(from, to) => for<'a> fn(&'a Image, &'a Buffer<u8>) -> Command<'a>;
    |to| [Command::fill::<u8>(to, 0), Command::fill_color::<f32>(to, [0.0; 4])] => fn(&Image) -> [Command<'_>; 2];
    [Command::marker, Command::barrier] => [fn() -> Command<'static>; 2];
    |command, events| command.after(events) => for<'a> fn(Command<'a>, &'a [Event]) -> Command<'a>;

    Event::status => fn(&Event) -> Status;
    Event::wait => fn(&Event) -> Result<()>;
    Event::wait_all => fn(&[Event]) -> Result<()>;
    Event::on_complete => fn(&Event, Box<dyn FnOnce(Result<()>) + Send>);
    Event::profile => fn(&Event) -> Result<Profile>;
    Event::context => fn(&Event) -> &Context;
    |it| [it.queued, it.submitted, it.started, it.ended] => fn(Profile) -> [u64; 4];
    |error| [Status::Queued, Status::Submitted, Status::Complete, Status::Failed(error)] => fn(Error) -> [Status; 4];
    UserEvent::new => fn(&Context) -> UserEvent;
    UserEvent::event => fn(&UserEvent) -> &Event;
    UserEvent::complete => fn(&UserEvent) -> Result<()>;
    UserEvent::fail => fn(&UserEvent, Code) -> Result<()>;
}

fn requests(devices: &[Device]) -> (impl Future<Output = Result<Platform>>, impl Future<Output = Result<Context>>) {
    (Platform::request(Options::new()), Context::request(devices))
}

/// Programs may match these without a wildcard, so they can gain no variant either.
fn closed_enums(kind: ProgramKind, access: Access, addressing: Addressing, filter: Filter) {
    let (ProgramKind::Object | ProgramKind::Library | ProgramKind::Executable) = kind;
    let (Access::ReadWrite | Access::ReadOnly | Access::WriteOnly) = access;
    let (Addressing::None
    | Addressing::ClampToEdge
    | Addressing::Clamp
    | Addressing::Repeat
    | Addressing::MirroredRepeat) = addressing;
    let (Filter::Nearest | Filter::Linear) = filter;
}

macro_rules! constants {
    ($owner:ident: $($name:ident)+) => { const _: &[$owner] = &[$($owner::$name),+]; };
}

constants!(ChannelOrder: R A Rg Ra Rgba Bgra Argb Intensity Luminance Depth Srgba Sbgra);
constants!(ChannelType: SnormInt8 SnormInt16 UnormInt8 UnormInt16 SignedInt8 SignedInt16 SignedInt32 UnsignedInt8
    UnsignedInt16 UnsignedInt32 HalfFloat Float);
constants!(Code: DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE
    OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH
    IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE MISALIGNED_SUB_BUFFER_OFFSET
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE
    DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE INVALID_VALUE INVALID_DEVICE_TYPE INVALID_PLATFORM
    INVALID_DEVICE INVALID_CONTEXT INVALID_QUEUE_PROPERTIES INVALID_COMMAND_QUEUE INVALID_HOST_PTR INVALID_MEM_OBJECT
    INVALID_IMAGE_FORMAT_DESCRIPTOR INVALID_IMAGE_SIZE INVALID_SAMPLER INVALID_BINARY INVALID_BUILD_OPTIONS
    INVALID_PROGRAM INVALID_PROGRAM_EXECUTABLE INVALID_KERNEL_NAME INVALID_KERNEL_DEFINITION INVALID_KERNEL
    INVALID_ARG_INDEX INVALID_ARG_VALUE INVALID_ARG_SIZE INVALID_KERNEL_ARGS INVALID_WORK_DIMENSION
    INVALID_WORK_GROUP_SIZE INVALID_WORK_ITEM_SIZE INVALID_GLOBAL_OFFSET INVALID_EVENT_WAIT_LIST INVALID_EVENT
    INVALID_OPERATION INVALID_GL_OBJECT INVALID_BUFFER_SIZE INVALID_MIP_LEVEL INVALID_GLOBAL_WORK_SIZE
    INVALID_PROPERTY INVALID_IMAGE_DESCRIPTOR INVALID_COMPILER_OPTIONS INVALID_LINKER_OPTIONS
    INVALID_DEVICE_PARTITION_COUNT INVALID_PIPE_SIZE INVALID_DEVICE_QUEUE INVALID_SPEC_ID
    MAX_SIZE_RESTRICTION_EXCEEDED PLATFORM_NOT_FOUND_KHR);
