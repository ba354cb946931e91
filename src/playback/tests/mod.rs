mod properties;
mod settings;
mod shuffle;
