//! Gives the Windows program its icon, and the name that the Screen Saver Settings show.

fn main() {
    println!("cargo::rerun-if-changed=packaging/noisedrift.ico");
    #[cfg(feature = "app")]
    embed_resources();
}

#[cfg(feature = "app")]
fn embed_resources() {
    let setting = |name: &str| std::env::var(name).unwrap_or_default();
    // Microsoft's resource compiler exists only on Windows.
    if setting("CARGO_CFG_TARGET_OS") != "windows" || (setting("CARGO_CFG_TARGET_ENV") == "msvc" && !cfg!(windows)) {
        return;
    }
    let mut resources = winresource::WindowsResource::new();
    resources.set_icon("packaging/noisedrift.ico").append_rc_content("STRINGTABLE { 1 \"Noisedrift\" }");
    if let Err(error) = resources.compile() {
        println!("cargo::warning=built without an icon: {error}");
    }
}
