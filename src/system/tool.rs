//! Running one of the desktop's command-line tools.

use std::process::{Command, Stdio};

use crate::error::{Context, Error, Result, one_line};

/// What the command prints, without its last line end. A failure carries the command's own message.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().context(format_args!("cannot run {name}"))?;
    if !output.status.success() {
        let message = one_line(&String::from_utf8_lossy(&output.stderr));
        return Err(Error::Failure(format!("{name} failed ({}): {message}", output.status)));
    }
    let text = String::from_utf8(output.stdout).context(format_args!("cannot read the answer of {name}"))?;
    Ok(text.strip_suffix('\n').unwrap_or(&text).into())
}
