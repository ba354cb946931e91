//! A thread that runs requests one after another. A request is a closure, and its response goes to whoever made it.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::{guard, threads};
use crate::error::Result;

type Request = Box<dyn FnOnce() + Send>;

/// A handle to the thread. Requests from all its handles run in the order in which they were made.
pub struct Worker<Response> {
    requests: Sender<Request>,
    respond: Sender<Result<Response>>,
    responses: Receiver<Result<Response>>,
    unanswered: usize,
}

impl<Response: Send + 'static> Worker<Response> {
    /// The thread ends when its last handle is dropped.
    pub fn start(thread_name: &str) -> Result<Self> {
        let (requests, received) = channel::<Request>();
        threads::spawn(thread_name, move || received.into_iter().for_each(|request| request()))?;
        Ok(Self::sending_to(requests))
    }

    fn sending_to(requests: Sender<Request>) -> Self {
        let (respond, responses) = channel();
        Self { requests, respond, responses, unanswered: 0 }
    }

    /// Another handle to the same thread.
    pub fn share<Other: Send + 'static>(&self) -> Worker<Other> {
        Worker::sending_to(self.requests.clone())
    }

    /// A panic in `work` comes back as an error.
    pub fn request(&mut self, work: impl FnOnce() -> Result<Response> + Send + 'static) {
        let respond = self.respond.clone();
        self.unanswered += usize::from(self.requests.send(Box::new(move || drop(respond.send(guard(work))))).is_ok());
    }

    pub fn is_idle(&self) -> bool {
        self.unanswered == 0
    }

    /// The oldest response that has arrived. With `wait`, it waits for one that is still to come.
    pub fn response(&mut self, wait: bool) -> Option<Result<Response>> {
        let response =
            if wait && !self.is_idle() { self.responses.recv().ok() } else { self.responses.try_recv().ok() }?;
        self.unanswered -= 1;
        Some(response)
    }
}
