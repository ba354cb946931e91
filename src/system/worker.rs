//! A thread that answers requests one after another.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::{guard, threads};
use crate::error::Result;

/// The thread ends when this is dropped.
pub struct Worker<Request, Answer> {
    requests: Sender<Request>,
    answers: Receiver<Result<Answer>>,
    unanswered: usize,
}

impl<Request: Send + 'static, Answer: Send + 'static> Worker<Request, Answer> {
    /// A panic in `answer` comes back as an error.
    pub fn start(name: &str, mut answer: impl FnMut(Request) -> Answer + Send + 'static) -> Result<Self> {
        let (requests, asked) = channel();
        let (answered, answers) = channel();
        threads::spawn(name, move || {
            for request in asked {
                let _ = answered.send(guard(|| Ok(answer(request))));
            }
        })?;
        Ok(Self { requests, answers, unanswered: 0 })
    }

    pub fn ask(&mut self, request: Request) {
        self.unanswered += usize::from(self.requests.send(request).is_ok());
    }

    pub fn is_idle(&self) -> bool {
        self.unanswered == 0
    }

    /// The oldest answer not yet taken, if it has come, or with `wait` if one is still to come.
    pub fn answer(&mut self, wait: bool) -> Option<Result<Answer>> {
        let answer = if wait && !self.is_idle() { self.answers.recv().ok() } else { self.answers.try_recv().ok() }?;
        self.unanswered -= 1;
        Some(answer)
    }
}
