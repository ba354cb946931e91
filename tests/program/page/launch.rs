//! Starting each browser, with no window and with reduced motion.

use std::process::Command;

use serde_json::{Value, json};

use crate::process::{Process, patiently};
use crate::sandbox::Sandbox;

#[derive(Clone, Copy, PartialEq)]
pub enum Brand {
    Chromium,
    Firefox,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WebGpu {
    Software,
    Absent,
}

const CHROMIUM: &str = "--headless --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --disable-quic --no-proxy-server --disable-dev-shm-usage --force-prefers-reduced-motion";
const CHROMIUM_WEBGPU: &str = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader \
    --use-webgpu-adapter=swiftshader --use-angle=swiftshader";

/// A process that serves WebDriver BiDi on a port of 127.0.0.1.
pub struct Driver {
    _process: Process,
    pub port: u16,
    /// What a new session must ask for.
    pub capabilities: Value,
}

impl Driver {
    pub fn start(brand: Brand, sandbox: &Sandbox, webgpu: WebGpu) -> Self {
        let (mut command, before_port, capabilities) = match brand {
            Brand::Chromium => {
                (sandbox.other("chromedriver", "--port=0"), "successfully on port ", chromium_options(webgpu))
            }
            Brand::Firefox => (firefox(sandbox, webgpu), "listening on ws://127.0.0.1:", json!({})),
        };
        // ChromeDriver chooses a port that is free for IPv6, and exits if the same one is taken for IPv4.
        for _ in 0..5 {
            let log = std::fs::File::create(sandbox.path("driver.log")).unwrap();
            let process =
                Process::start(command.env("TMPDIR", sandbox.path("")).stdout(log.try_clone().unwrap()).stderr(log));
            let port = patiently(|| {
                let log = sandbox.text("driver.log");
                if log.contains("port not available") {
                    return Some(None);
                }
                log.split_once(before_port)?.1.split_once(['.', '\n'])?.0.parse().ok().map(Some)
            });
            match port {
                Some(Some(port)) => return Self { _process: process, port, capabilities },
                Some(None) => continue,
                None => break,
            }
        }
        panic!("{command:?} named no port: {}", sandbox.text("driver.log"))
    }
}

fn chromium_options(webgpu: WebGpu) -> Value {
    let mut flags: Vec<&str> = CHROMIUM.split(' ').collect();
    if webgpu == WebGpu::Software {
        flags.extend(CHROMIUM_WEBGPU.split(' '));
    }
    // Chromium refuses to start as root with its sandbox.
    if rustix::process::geteuid().is_root() {
        flags.push("--no-sandbox");
    }
    json!({"goog:chromeOptions": {"args": flags}})
}

fn firefox(sandbox: &Sandbox, webgpu: WebGpu) -> Command {
    let preferences = json!({
        "dom.webgpu.enabled": webgpu == WebGpu::Software,
        "gfx.webgpu.ignore-blocklist": true,
        "ui.prefersReducedMotion": 1,
        // With no proxy and no DNS, it cannot reach its maker's services.
        "network.proxy.type": 0,
        "network.dns.disabled": true,
    });
    let lines = preferences.as_object().unwrap().iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
    sandbox.write("profile/user.js", lines.collect::<String>());
    sandbox.other("firefox-esr", "--headless --no-remote --profile profile --remote-debugging-port 0")
}
