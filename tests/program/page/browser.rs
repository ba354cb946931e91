//! A browser tab, driven through WebDriver BiDi, which Chromium's driver and Firefox both speak.

use std::net::TcpStream;
use std::time::Duration;

use base64::Engine;
use image::RgbImage;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::launch::{Brand, Driver, WebGpu};
use super::server::Server;
use crate::process::patiently;
use crate::sandbox::Sandbox;

/// Only a limit for hangs.
const LONGEST_ANSWER: Duration = Duration::from_secs(180);
/// The protocol reports only what scripts log or throw, so this logs the files that fail to load or are refused.
const LOG_FAILED_LOADS: &str = "addEventListener('securitypolicyviolation', (event) => console.error(`refused ${event.blockedURI}`));
    addEventListener('error', ({target}) => target instanceof Element && console.error(`could not load ${target.outerHTML}`), true);";

pub struct Browser {
    socket: WebSocket<TcpStream>,
    _driver: Driver,
    tab: Value,
    asked: u64,
    pub server: Server,
    /// The errors that the page has logged or thrown.
    pub errors: Vec<Value>,
}

impl Browser {
    pub fn open(brand: Brand, sandbox: &Sandbox, webgpu: WebGpu, size: [u32; 2]) -> Self {
        let (server, driver) = (Server::start(), Driver::start(brand, sandbox, webgpu));
        let stream = TcpStream::connect(("127.0.0.1", driver.port)).unwrap();
        stream.set_read_timeout(Some(LONGEST_ANSWER)).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{}/session", driver.port), stream).unwrap();
        let session = json!({"capabilities": {"alwaysMatch": driver.capabilities}});
        let mut browser = Self { socket, _driver: driver, tab: Value::Null, asked: 0, server, errors: Vec::new() };
        browser.ask("session.new", session);
        browser.tab = browser.ask("browsingContext.create", json!({"type": "tab"}))["context"].take();
        browser.ask("session.subscribe", json!({"events": ["log.entryAdded"], "contexts": [browser.tab]}));
        browser.before_each_page(LOG_FAILED_LOADS);
        browser.resize(size);
        browser
    }

    fn exchange(&mut self, method: &str, parameters: Value) -> tungstenite::Result<Value> {
        self.asked += 1;
        self.socket.send(json!({"id": self.asked, "method": method, "params": parameters}).to_string().into())?;
        loop {
            let tungstenite::Message::Text(text) = self.socket.read()? else { continue };
            let mut message: Value = serde_json::from_str(&text).unwrap();
            if message["id"] == self.asked {
                return Ok(message);
            } else if message["params"]["level"] == "error" {
                self.errors.push(message["params"]["text"].take());
            }
        }
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let mut answer = self.exchange(method, parameters).unwrap_or_else(|error| panic!("{method}: {error}"));
        assert_eq!(answer["type"], "success", "{method}: {answer}");
        answer["result"].take()
    }

    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        let viewport = json!({"width": width, "height": height});
        self.ask("browsingContext.setViewport", json!({"context": self.tab, "viewport": viewport}));
        self.until(&format!("innerWidth === {width} && innerHeight === {height}"));
    }

    /// Has `script` run before the page's own.
    pub fn before_each_page(&mut self, script: &str) {
        let function = format!("() => {{ if (location.protocol === 'http:') {{ {script} }} }}");
        self.ask("script.addPreloadScript", json!({"functionDeclaration": function, "contexts": [self.tab]}));
    }

    pub fn visit(&mut self, fragment: &str) {
        // A change of fragment alone would not load the page again.
        for url in ["about:blank".into(), format!("{}#{fragment}", self.server.address)] {
            self.ask("browsingContext.navigate", json!({"context": self.tab, "url": url, "wait": "complete"}));
        }
        self.until_started();
    }

    pub fn reload(&mut self) -> &mut Self {
        self.ask("browsingContext.reload", json!({"context": self.tab, "wait": "complete"}));
        self
    }

    pub fn until_started(&mut self) {
        self.until("document.body.dataset.frames !== undefined");
    }

    fn evaluate(&mut self, script: &str) -> Value {
        let target = json!({"context": self.tab});
        self.ask("script.evaluate", json!({"expression": script, "target": target, "awaitPromise": false}))
    }

    /// Returns the script's string, number or Boolean. Elements go by their ids, as in any page.
    pub fn run(&mut self, script: &str) -> Value {
        let mut outcome = self.evaluate(script);
        assert_eq!(outcome["type"], "success", "{script}: {}", outcome["exceptionDetails"]["text"]);
        outcome["result"]["value"].take()
    }

    pub fn until(&mut self, condition: &str) {
        let is_met = patiently(|| (self.run(condition) == true).then_some(()));
        assert!(is_met.is_some(), "never: {condition}: {} {:?}", self.run("document.body.innerText"), self.errors);
    }

    /// Runs `script`, and waits for a frame after it.
    pub fn drawn_after(&mut self, script: &str) {
        let before = self.run("+document.body.dataset.frames");
        self.run(script);
        self.until(&format!("document.body.dataset.frames > {before}"));
    }

    /// Presses the middle of an element with a `mouse` or by `touch`. Unlike a script's click, it can miss.
    pub fn press(&mut self, pointer: &str, element: &str) {
        let element = json!({"sharedId": self.evaluate(element)["result"]["sharedId"]});
        let steps = json!([
            {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        let source =
            json!({"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": steps});
        self.ask("input.performActions", json!({"context": self.tab, "actions": [source]}));
    }

    /// Without the panels.
    pub fn picture(&mut self) -> RgbImage {
        self.run("controls.style.display = notice.style.display = 'none'");
        let shot = self.ask("browsingContext.captureScreenshot", json!({"context": self.tab}));
        self.run("controls.style.display = notice.style.display = ''");
        let png = base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}

impl Drop for Browser {
    /// A browser that is only signalled goes on writing to its profile while the sandbox is deleted.
    fn drop(&mut self) {
        let _ = self.exchange("browser.close", json!({}));
    }
}
