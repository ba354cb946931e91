//! The manual page, made from the argument parser so that the two cannot differ.

use std::io::{Result, Write};

use clap::Command;
use clap_mangen::Man;

/// One page for all commands.
pub fn write(command: Command, out: &mut Vec<u8>) -> Result<()> {
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        writeln!(out, ".SH \"NOISEDRIFT {}\"", subcommand.get_name().to_uppercase())?;
        writeln!(out, "{}.", subcommand.get_about().unwrap_or_default())?;
        let mut options = Vec::new();
        Man::new(subcommand.clone().disable_help_flag(true)).render_options_section(&mut options)?;
        for line in String::from_utf8_lossy(&options).lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(out, "{line}")?;
        }
    }
    writeln!(out, ".SH \"EXIT STATUS\"\n0 when done, 2 for bad input, 1 for anything else.")?;
    writeln!(out, ".SH FILES\n~/.config/noisedrift/config.toml, and scenes/ beside it.")
}
