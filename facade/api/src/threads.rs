//! All that differs between a host with threads and a browser.

pub use self::host::defer;
pub(crate) use self::host::{after, beside, block_on, cores, ensure_can_block, throttle, wait};

#[cfg(not(target_family = "wasm"))]
mod host {
    use std::sync::LazyLock;
    use std::sync::mpsc::{SendError, Sender, channel};

    use wgcl_bridge::{Gpu, Ticket, contain_panic};

    use crate::Result;

    type Callback = Box<dyn FnOnce() + Send>;

    /// As much as a main thread has, which users' code and drivers' compilers expect.
    const STACK_BYTES: usize = 8 << 20;

    pub fn ensure_can_block() -> Result<()> {
        Ok(())
    }

    pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
        pollster::block_on(future)
    }

    pub fn wait(gpu: &Gpu, ticket: Ticket) -> Result<()> {
        Ok(gpu.wait(ticket)?)
    }

    pub fn throttle(gpu: &Gpu) -> Result<()> {
        Ok(gpu.throttle()?)
    }

    pub fn after(pause: std::time::Duration, action: impl FnOnce() + Send + 'static) {
        // Without a thread the timer is lost, and the next wait or poll sets another.
        let _ = std::thread::Builder::new().name("wgcl-timer".into()).spawn(move || {
            std::thread::sleep(pause);
            action();
        });
    }

    pub fn cores() -> usize {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        *CORES
    }

    /// Runs `work`, and meanwhile `optional` on a thread for each item. All have ended when this returns.
    pub fn beside<I: Sync, T>(items: &[I], optional: impl Fn(&I) + Sync, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            for item in items {
                let thread = std::thread::Builder::new().name("wgcl-compile".into()).stack_size(STACK_BYTES);
                let _ = thread.spawn_scoped(scope, || contain_panic(|| optional(item)));
            }
            work()
        })
    }

    /// Runs a user's callback on the callback thread, where it can take its time and call anything.
    pub fn defer(callback: Callback) {
        static CALLBACKS: LazyLock<Sender<Callback>> = LazyLock::new(|| {
            let (sender, receiver) = channel::<Callback>();
            let run = move || receiver.into_iter().for_each(contain_panic);
            // Without the thread, sending fails and the caller runs the callback.
            let _ = std::thread::Builder::new().name("wgcl-callbacks".into()).stack_size(STACK_BYTES).spawn(run);
            sender
        });
        if let Err(SendError(callback)) = CALLBACKS.send(callback) {
            contain_panic(callback);
        }
    }
}

#[cfg(target_family = "wasm")]
mod host {
    use std::pin::pin;
    use std::task::Context;

    use wgcl_bridge::{Gpu, Ticket};

    use crate::Result;
    use crate::embedder::{Embedder, embedder};

    fn suspender() -> Result<&'static dyn Embedder> {
        let advice = "this call blocks, which a browser does not allow; await its asynchronous form";
        embedder().ok_or_else(|| error!(INVALID_OPERATION, "{advice}"))
    }

    pub fn ensure_can_block() -> Result<()> {
        suspender()?.ensure_can_block()
    }

    pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
        let (embedder, mut future, mut output) = (suspender()?, pin!(future), None);
        embedder.block_on(&mut |context: &mut Context| future.as_mut().poll(context).map(|it| output = Some(it)))?;
        output.expect("the future is over")
    }

    pub fn wait(gpu: &Gpu, ticket: Ticket) -> Result<()> {
        let embedder = suspender()?;
        gpu.flush(ticket);
        embedder.block_on(&mut |context| gpu.poll_retired(ticket, context))?;
        gpu.run_deferred();
        Ok(gpu.health()?)
    }

    pub fn throttle(gpu: &Gpu) -> Result<()> {
        embedder().and_then(|_| gpu.backlog()).map_or(Ok(()), |ticket| wait(gpu, ticket))
    }

    pub fn after(pause: std::time::Duration, action: impl FnOnce() + 'static) {
        // Browsers round their clocks, and a timer must not seem early.
        let milliseconds = pause.as_millis().min(i32::MAX as u128 - 2) as u32 + 2;
        gloo_timers::callback::Timeout::new(milliseconds, action).forget();
    }

    pub fn cores() -> usize {
        1
    }

    /// With no other thread, only `work` runs.
    pub fn beside<I, T>(_: &[I], _: impl Fn(&I), work: impl FnOnce() -> T) -> T {
        work()
    }

    /// Runs a user's callback. No lock is held here, and there is no other thread.
    pub fn defer(callback: Box<dyn FnOnce() + Send>) {
        match embedder() {
            Some(embedder) => embedder.defer(callback),
            None => callback(),
        }
    }
}
