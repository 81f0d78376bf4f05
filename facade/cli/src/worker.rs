//! Does risky work in a copy of this command, so that a driver that crashes or hangs costs only one request.
//!
//! Requests and replies are lines of JSON. Kernels and drivers print to standard output too, so replies are marked.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitCode, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::interrupt;

const MARK: &str = "\u{1e}wgcl reply ";
const POLL: Duration = Duration::from_millis(100);

/// A process that is started when it is needed, and again after any failure, which may have ruined its device.
pub struct Worker {
    command: Command,
    timeout: Duration,
    running: Option<Running>,
}

struct Running {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    /// The last line of its standard error, once that is closed.
    last_words: Receiver<String>,
}

impl Worker {
    /// A worker that runs an internal subcommand, and has `timeout` for each request.
    pub fn new(subcommand: &str, timeout: Duration) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { command, timeout, running: None })
    }

    /// For setting its arguments and variables.
    pub fn command(&mut self) -> &mut Command {
        &mut self.command
    }

    /// Ends the process. The next request starts another.
    pub fn stop(&mut self) {
        self.running = None;
    }

    pub fn ask<A: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<A> {
        interrupt::check()?;
        let mut running = self.running.take().map_or_else(|| Running::start(&mut self.command), Ok)?;
        let reply = running.ask(&serde_json::to_string(request)?, self.timeout)?;
        let answer = serde_json::from_str::<Result<A, String>>(&reply)?.map_err(|message| anyhow!(message))?;
        self.running = Some(running);
        Ok(answer)
    }
}

fn lines(from: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(from).split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned())
}

impl Running {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.spawn().context("cannot start a second process")?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((requests, stdout), stderr) = pipes.context("the second process has no pipes")?;
        let ((reply, replies), (last_word, last_words)) = (channel(), channel());
        let unmarked = |line: String| Some(line.split_once(MARK)?.1.to_owned());
        thread::spawn(move || lines(stdout).filter_map(unmarked).try_for_each(|line| reply.send(line)));
        thread::spawn(move || lines(stderr).filter(|line| !line.trim().is_empty()).last().map(|it| last_word.send(it)));
        Ok(Self { child, requests, replies, last_words })
    }

    fn ask(&mut self, request: &str, timeout: Duration) -> Result<String> {
        // A process that has died shows below.
        let _ = writeln!(self.requests, "{request}");
        let start = Instant::now();
        loop {
            let reply = self.replies.recv_timeout(POLL);
            interrupt::check()?;
            match reply {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) if start.elapsed() < timeout => {}
                Err(RecvTimeoutError::Timeout) => bail!("it did not end within the --timeout of {timeout:?}"),
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.child.wait()?;
                    let said = self.last_words.recv_timeout(POLL).map_or(String::new(), |line| format!("\n{line}"));
                    bail!("it crashed ({status}){said}");
                }
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Answers requests until standard input ends.
pub fn serve<Q: DeserializeOwned, A: Serialize>(mut answer: impl FnMut(Q) -> Result<A>) -> Result<ExitCode> {
    for line in io::stdin().lines() {
        let reply = answer(serde_json::from_str(&line?)?).map_err(|error| format!("{error:#}"));
        // One write, on a line of its own, so that nothing else gets into it.
        io::stdout().write_all(format!("\n{MARK}{}\n", serde_json::to_string(&reply)?).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}
